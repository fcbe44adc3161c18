// Cooking folders into packs, and loading those.
#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/messages/clip_messages.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class Packs : public testing::Test {
 protected:
  std::shared_ptr<GraphFolder> Load(const std::filesystem::path& path) { return GraphFolder::Load(path, diagnostics); }
  std::string Cook(const std::filesystem::path& path) { return Load(path)->Cook().value(); }

  Diagnostics diagnostics;
  TempFolder out;
};

TEST_F(Packs, PlayAsTheirFilesDo) {
  const std::shared_ptr<GraphFolder> files = Load(demo::MannequinFolder());
  const std::shared_ptr<GraphFolder> pack = Load(out.Write("demo.pack", files->Cook().value()));
  ASSERT_THAT(diagnostics.lines(), IsEmpty());
  EXPECT_EQ(pack->catalog()->edition(), files->catalog()->edition());
  EXPECT_EQ(Cook(demo::MannequinFolder()), files->Cook().value());

  TestCharacter imported(files->catalog(), {"mannequin"}, 30);
  TestCharacter cooked(pack->catalog(), {"mannequin"}, 30);
  for (TestCharacter* actor : {&imported, &cooked})
    actor->Send(Attach{"held", "pistol"}).Set("forward", 3.0).Step(40).Set("roll", true).Step(20);
  EXPECT_EQ(cooked.world().Hash(), imported.world().Hash());
  EXPECT_EQ(cooked.TakeEvents(), imported.TakeEvents());
  EXPECT_THAT(cooked.Joint("hand_r").translation, IsWithin(2e-4, imported.Joint("hand_r").translation));

  const Rig& from = imported.world().rig(1);
  const Rig& to = cooked.world().rig(1);
  EXPECT_EQ(to.mesh, from.mesh);
  EXPECT_EQ(to.hit_bounds.hitbox_reach, from.hit_bounds.hitbox_reach);
  ASSERT_THAT(to.ragdoll, SizeIs(from.ragdoll.size()));
  EXPECT_EQ(to.ragdoll.back().limits.in_child, from.ragdoll.back().limits.in_child);
  EXPECT_EQ(to.ragdoll.back().limits.most, from.ragdoll.back().limits.most);
  EXPECT_EQ(to.ragdoll.back().shape.offset, from.ragdoll.back().shape.offset);
}

// A roll under a pistol mixes rotations that are far apart. The state then remembers those rotations, so the hash
// depends on the keys' exact bits.
TEST_F(Packs, HaveTheVeryKeysOfTheirFiles) {
  const std::shared_ptr<GraphFolder> files = Load(demo::MannequinFolder());
  const std::shared_ptr<GraphFolder> pack = Load(out.Write("demo.pack", files->Cook().value()));

  TestCharacter imported(files->catalog(), {"mannequin"}, 30);
  TestCharacter cooked(pack->catalog(), {"mannequin"}, 30);
  for (TestCharacter* actor : {&imported, &cooked}) actor->Set("roll", true).Send(Attach{"held", "pistol", false, 0.5});
  for (int tick = 0; tick < 40; ++tick) ASSERT_EQ(cooked.Step().world().Hash(), imported.Step().world().Hash()) << tick;

  const Rig& from = imported.world().rig(1);
  const Rig& to = cooked.world().rig(1);
  for (size_t clip = 0; clip < from.clips.size(); ++clip) {
    EXPECT_EQ(wire::SerializeClip(*to.clips[clip].keys, to.skeleton()),
              wire::SerializeClip(*from.clips[clip].keys, from.skeleton()));
    EXPECT_EQ(to.clips[clip].keys->has_steps(), from.clips[clip].keys->has_steps());
  }
}

TEST_F(Packs, NeedNoneOfTheirFilesWhereverThoseWere) {
  std::string file;
  {
    const PuppetFolder files(R"("pose": "A")");
    files.Write("served/child.graph.json",
                R"({"rig": ")" + (files.path() / "puppet.rig.json").string() + R"(", "pose": "B"})");
    files.Write("served/deep/top.graph.json", R"({"rig": "../../puppet.glb", "pose": {"blend": {"by": 0.5,
        "from": {"graph": {"path": "../../main.graph.json"}}, "to": {"graph": {"path": "../child.graph.json"}}}}})");
    file = out.Write("a.pack", Cook(files.path() / "served"));
  }
  const std::shared_ptr<GraphFolder> pack = Load(file);
  ASSERT_THAT(diagnostics.lines(), IsEmpty());
  EXPECT_NEAR(TestCharacter(pack->catalog(), {"deep/top"}, 10).Weight('B'), 0.5, kPoseTolerance);
  EXPECT_THAT(pack->Add("more", R"({"rig": "../puppet.glb", "pose": {"graph": {"path": "child.graph.json"}}})"),
              IsOk());
}

TEST_F(Packs, OneOfASingleRigStandsForThat) {
  const PuppetFolder files(R"("pose": "A")");
  out.Write("puppet.pack", Cook(files.path() / "puppet.glb"));
  out.Write("main.graph.json", R"({"rig": "puppet.pack", "pose": "B"})");
  EXPECT_NEAR(TestCharacter(Load(out.path())->catalog(), {"main"}, 10).Step(3).Time('B'), 0.3, kPoseTolerance);
}

TEST_F(Packs, OneThatIsDamagedCutOrFromALaterReleaseIsRefused) {
  const std::string whole = Cook(PuppetFolder(R"("pose": "A")").path());
  std::string damaged = whole;
  damaged[whole.size() / 2] ^= 1;
  for (const auto& [bytes, cause] : {std::pair(damaged, "checksum"),
                                     {whole.substr(0, whole.size() - 1), "cut short"},
                                     {"posecast pack 99" + whole.substr(15), "of format 99"},
                                     {"{}", "not a Posecast pack"}}) {
    EXPECT_EQ(Load(out.Write("a.pack", bytes)), nullptr);
    EXPECT_THAT(diagnostics.lines().back(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace posecast::test
