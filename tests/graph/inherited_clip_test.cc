// A child graph that names another rig file for its parent's skeleton, and what `check` says of inputs with no effect.
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr auto kAdvice = Diagnostics::Advice::kGiven;

TEST(ChildWithAnotherRig, PlaysTheParentsEventsAndRootMotionAsWellAsItsOwn) {
  const PuppetFolder folder(R"("pose": {"graph": {"path": "child.graph.json"}})",
                            R"("clips": {"Travel": {"root_motion": true,
                                                    "tracks": [{"events": [{"time": 0.3, "cue": "parents"}]}]}})");
  folder.Write("other.rig.json", R"({"model": "puppet.glb",
      "clips": {"Travel": {"tracks": [{"events": [{"time": 0.6, "cue": "childs"}]}]}}})");
  folder.Write("child.graph.json", R"({"rig": "other.rig.json", "pose": "Travel"})");
  TestCharacter actor(folder);
  EXPECT_EQ(actor.Step(8).TakeEvents(), "3:parents 6:childs");
  EXPECT_THAT(actor.placement().position, IsAt(0, 0, 1.6));
  EXPECT_THAT(actor.Joint("root").translation, IsAt(0, 0, 0));
}

TEST(Advice, NamesAChildsParameterThatNothingFeeds) {
  const auto problems = [](const std::string& parents_parameter) {
    const PuppetFolder folder(R"("parameters": {")" + parents_parameter + R"(": {"type": "float"}},
                                 "pose": {"graph": {"path": "child.graph.json"}})");
    folder.AddGraph("child", R"("parameters": {"speed": {"type": "float"}},
                                "pose": {"blend": {"by": "speed", "from": "A", "to": "D"}})");
    return folder.Problems(kAdvice);
  };
  EXPECT_THAT(problems("sped"), HasSubstr("'speed'"));
  EXPECT_THAT(problems("speed"), Not(HasSubstr("'speed'")));
}

TEST(Advice, NamesAReverseThatSyncOverrides) {
  const auto problems = [](const std::string& sync) {
    return PuppetFolder(R"("pose": {"blend": {"by": "0.5", "from": "A", "to": {"clip": {"name": "D", "reverse": true}},
                                              "sync": )" +
                        sync + "}}")
        .Problems(kAdvice);
  };
  EXPECT_THAT(problems("true"), HasSubstr("sync overrides this"));
  EXPECT_THAT(problems("false"), Not(HasSubstr("sync overrides this")));
}

}  // namespace
}  // namespace posecast::test
