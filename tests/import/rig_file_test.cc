// What a rig file adds to its model: masks, sockets, root motion and events.
#include "posecast/import/loader.h"
#include "support/graphs/puppet.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

std::shared_ptr<const Rig> PuppetWith(const std::string& members) {
  return PuppetFolder(R"("pose": "A")", members).Load()->Find("main").value()->rig;
}

std::string ProblemsOfRig(const std::string& members) { return PuppetFolder(R"("pose": "A")", members).Problems(); }

TEST(RigFile, AMaskWeightHoldsForDescendantsUntilOneHasItsOwn) {
  const auto rig = PuppetWith(R"("masks": {"upper": {"spine": 0.5, "forearm": 1}})");
  const auto weight = [&](const char* joint) {
    return rig->masks.at("upper")[rig->skeleton().Find(joint).value_or(0)];
  };
  EXPECT_EQ(weight("hips"), 0);
  EXPECT_EQ(weight("arm"), 0.5);
  EXPECT_EQ(weight("hand"), 1);
}

TEST(RigFile, ASocketsRotationIsWrittenWithWLast) {
  const auto rig = PuppetWith(
      R"("sockets": {"grip": {"joint": "hand", "position": [0, 0.1, 0], "rotation": [0.7071, 0, 0, 0.7071]}})");
  EXPECT_THAT(rig->info.sockets.at(0).offset.translation, IsAt(0, 0.1, 0));
  EXPECT_THAT(rig->info.sockets.at(0).offset.rotation, IsTurn(90, kX));
}

TEST(RigFile, RootMotionIsTheRootsTravelAndTurn) {
  const auto rig = PuppetWith(R"("clips": {"Travel": {"root_motion": true}, "Turn": {"root_motion": true}})");
  EXPECT_NEAR(rig->FindClip("Travel")->root.Between(0.25, 1).z, 1.5, 1e-9);
  EXPECT_NEAR(rig->FindClip("Turn")->root.Between(0, 0.5).turn, glm::radians(45.0), 1e-6);
  EXPECT_TRUE(rig->FindClip("A")->root.empty());
}

TEST(RigFile, ItsIdIsAHashOfWhatClientsGet) {
  const uint64_t plain = PuppetWith("")->info.id;
  EXPECT_EQ(PuppetWith("")->info.id, plain);
  EXPECT_NE(PuppetWith(R"("sockets": {"hat": {"joint": "head"}})")->info.id, plain);
}

TEST(RigFile, NamesThatTheModelLacksAreErrorsWithTheNearest) {
  EXPECT_EQ(ProblemsOfRig(R"("root_joint": "Root")"),
            "puppet.rig.json:2:15: error: there is no joint 'Root'; did you mean 'root'?");
  EXPECT_THAT(ProblemsOfRig(R"("clips": {"Travle": {}})"), HasSubstr("did you mean 'Travel'?"));
  EXPECT_THAT(ProblemsOfRig(R"("masks": {"m": {"spien": 1}})"), HasSubstr("did you mean 'spine'?"));
}

TEST(RigFile, EventsMustLieInTheirClipAndMarkersApart) {
  const auto problems = [](const std::string& track) {
    return ProblemsOfRig(R"("clips": {"A": {"tracks": [)" + track + "]}}");
  };
  EXPECT_THAT(problems(R"({"events": [{"time": 1.5, "cue": "late"}]})"),
              HasSubstr("outside clip 'A', which lasts 1 s"));
  EXPECT_THAT(problems(R"({"events": [{"time": 0.5}]})"), HasSubstr("needs a name"));
  EXPECT_THAT(problems(R"({"sync": true, "events": [{"time": 0.5, "id": "l"}, {"time": 0.5, "id": "r"}]})"),
              HasSubstr("two sync markers at 0.5 s"));
  EXPECT_THAT(problems(R"({"sync": true}, {"sync": true})"), HasSubstr("has a sync track already"));
  EXPECT_EQ(problems(R"({"disabled": true, "events": [{"time": 1.5, "cue": "late"}]})"), "");
}

TEST(RigFile, NamesItsModelRelativeToItselfWithEitherSlash) {
  const PuppetFolder folder("");
  Diagnostics diagnostics;
  EXPECT_NE(Loader().LoadRig(folder.Write("rigs/a.rig.json", R"({"model": "..\\puppet.glb"})"), diagnostics), nullptr);
  EXPECT_EQ(Loader().LoadRig(folder.Write("rigs/b.rig.json", R"({"model": "puppet.glb"})"), diagnostics), nullptr);
  EXPECT_EQ(folder.Relative(diagnostics.lines().at(0)),
            "rigs/b.rig.json:1:11: error: rigs/puppet.glb: there is no such file");
}

}  // namespace
}  // namespace posecast::test
