#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kMovingClips = R"("clips": {"Travel": {"root_motion": true}, "Turn": {"root_motion": true}})";

TEST(RootMotion, MovesTheCharacterInItsOwnFrameAndLeavesThePose) {
  TestCharacter actor(PuppetFolder(R"("pose": "Travel")", kMovingClips),
                      {.graph = "main", .placement = {{5, 0, 0}, Turn(90, kY)}});
  EXPECT_THAT(actor.Step(25).placement().position, IsAt(10, 0, 0));
  EXPECT_THAT(actor.Joint("root").translation, IsAt(0, 0, 0));
}

TEST(RootMotion, TurnsComposeAcrossEveryWrap) {
  TestCharacter actor(R"("pose": {"clip": {"name": "Turn", "speed": 25}})", kMovingClips);
  EXPECT_THAT(actor.Step().placement().rotation, IsTurn(225, kY));
  EXPECT_THAT(actor.Joint("root").rotation, IsTurn(0, kY));
}

TEST(RootMotion, RunsBackwardsWithItsClip) {
  TestCharacter actor(R"("pose": {"clip": {"name": "Travel", "reverse": true}})", kMovingClips);
  EXPECT_THAT(actor.Step(15).placement().position, IsAt(0, 0, -3));
}

TEST(RootMotion, MixesWithTheWeightsThatThePosesHadWhileTheyAdvanced) {
  TestCharacter actor(
      R"("pose": {"machine": {"initial": "go", "states": {"go": {"pose": "Travel"}, "stay": {"pose": "A"}},
      "transitions": [{"from": "go", "to": "stay", "duration": 0.4}]}})",
      kMovingClips);
  EXPECT_THAT(actor.Step(9).placement().position, IsAt(0, 0, 0.2 * (1 + 0.75 + 0.5 + 0.25)));
}

TEST(RootMotion, ComesFromALayerOnlyIfAsked) {
  const auto travel = [](const std::string& asked) {
    return TestCharacter(
               R"("pose": {"layers": {"base": "A", "layers": [{"pose": "Travel", "weight": 0.25, "root_motion": )" +
                   asked + "}]}}",
               kMovingClips)
        .Step(10)
        .placement()
        .position.z;
  };
  EXPECT_EQ(travel("false"), 0);
  EXPECT_NEAR(travel("true"), 0.5, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
