#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

std::string WithX(const std::string& pose) {
  return R"("parameters": {"x": {"type": "float"}, "y": {"type": "float"}}, "pose": )" + pose;
}

// A's spans last 0.2 and 0.8 s, and B's, from the marker listed first, 1.5 and 0.5 s.
constexpr const char* kSyncMarkers = R"("clips": {
    "A": {"tracks": [{"sync": true, "events": [{"time": 0.1, "id": "l"}, {"time": 0.3, "id": "r"}]}]},
    "B": {"tracks": [{"sync": true, "events": [{"time": 1.0, "id": "l"}, {"time": 0.5, "id": "r"}]}]}})";

TEST(Blend1d, WeighsTheTwoPointsAroundItsValueAndClampsOutside) {
  TestCharacter actor(WithX(R"({"blend_1d": {"by": "x", "points": [
      {"at": 4, "pose": "C"}, {"at": 0, "pose": "A"}, {"at": 2, "pose": "B"}]}})"));
  actor.Set("x", 2.5).Step();
  EXPECT_NEAR(actor.Weight('A'), 0, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.75, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('C'), 0.25, kPoseTolerance);
  EXPECT_NEAR(actor.Set("x", -7).Step().Weight('A'), 1, kPoseTolerance);
}

TEST(Blend1d, MixesRotationsAsANormalizedSum) {
  TestCharacter actor(
      WithX(R"({"blend": {"by": 0.25, "from": {"rest": {}}, "to": {"still": {"clip": "Bend", "time": 1}}}})"));
  const double half = std::atan2(0.25 * std::sqrt(0.5), 0.75 + 0.25 * std::sqrt(0.5));
  EXPECT_THAT(actor.Joint("spine").rotation, IsTurn(glm::degrees(2 * half), kX));
}

TEST(Blend2d, IsBarycentricInsideAndTakesTheNearestPointOfTheHullOutside) {
  TestCharacter actor(WithX(R"({"blend_2d": {"x": "x", "y": "y", "points": [
      {"at": [0, 0], "pose": "A"}, {"at": [2, 0], "pose": "B"}, {"at": [0, 2], "pose": "C"}, {"at": [5, 5], "pose": "D"}]}})"));
  actor.Set("x", 1).Set("y", 0.4).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.3, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.5, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('C'), 0.2, kPoseTolerance);
  actor.Set("x", 0.5).Set("y", -3).Step();
  EXPECT_NEAR(actor.Weight('A'), 0.75, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('B'), 0.25, kPoseTolerance);
}

TEST(Blend2d, BlendsAlongPointsThatAreInALine) {
  TestCharacter actor(WithX(R"({"blend_2d": {"x": 1, "y": 2, "points": [
      {"at": [0, 0], "pose": "A"}, {"at": [2, 2], "pose": "C"}, {"at": [1, 1], "pose": "B"}]}})"));
  EXPECT_NEAR(actor.Weight('B'), 0.5, kPoseTolerance);
  EXPECT_NEAR(actor.Weight('C'), 0.5, kPoseTolerance);
}

TEST(Sync, WithoutMarkersALoopLastsTheWeightedMean) {
  TestCharacter actor(WithX(R"({"blend": {"by": 0.5, "from": "A", "to": "B"}})"));
  actor.Step(6);  // The loop lasts 1.5 s.
  EXPECT_NEAR(actor.Time('A'), 0.4, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.8, kPoseTolerance);
}

TEST(Sync, FollowersAreTheSameFractionThroughTheSameSpan) {
  TestCharacter actor(WithX(R"({"blend": {"by": 0.5, "from": "A", "to": "B"}})"), kSyncMarkers);
  EXPECT_NEAR(actor.Time('A'), 0.1, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 1.0, kPoseTolerance);
  // The blend's spans last 0.85 and 0.65 s.
  const double fraction = (1.0 - 0.85) / 0.65;
  actor.Step(10);
  EXPECT_NEAR(actor.Time('A'), 0.3 + 0.8 * fraction, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.5 + 0.5 * fraction, kPoseTolerance);
}

TEST(Sync, ReachesClipsThroughInnerBlendsAndLayerBases) {
  TestCharacter actor(WithX(R"({"blend": {"by": 0.5, "from": "A", "to": {"layers": {
      "base": {"blend": {"by": 0.5, "from": "B", "to": "C"}}}}}})"));
  actor.Step(9);  // The spans last 0.5, 0.5 and 0.125 s.
  EXPECT_NEAR(actor.Time('A'), 0.8, kPoseTolerance);
  EXPECT_NEAR(actor.Time('C'), 0.4, kPoseTolerance);
}

TEST(Sync, PlaysOnceIfNoFollowerLoops) {
  TestCharacter actor(WithX(R"({"blend": {"by": 0.5, "from": {"clip": {"name": "A", "loop": false}},
                                 "to": {"clip": {"name": "B", "loop": false}}}})"));
  EXPECT_NEAR(actor.Step(40).Time('B'), 2, kPoseTolerance);
}

TEST(Sync, OffLeavesEachInputItsOwnClockEvenWithoutWeight) {
  TestCharacter actor(WithX(R"({"blend": {"by": "x", "sync": false, "speed": 2, "from": "A", "to": "B"}})"));
  actor.Step(6).Set("x", 0.5).Step();
  EXPECT_NEAR(actor.Time('A'), 0.4, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 1.4, kPoseTolerance);
}

TEST(Blend, RefusesPointsThatCoincideOrAreMissing) {
  EXPECT_THAT(
      PuppetFolder(WithX(R"({"blend_1d": {"by": "x", "points": [{"at": 1, "pose": "A"}, {"at": 1, "pose": "B"}]}})"))
          .Problems(),
      HasSubstr("two points are at 1"));
  EXPECT_THAT(PuppetFolder(WithX(R"({"blend_2d": {"x": 0, "y": 0}})")).Problems(),
              HasSubstr("needs 1 to 128 'points'"));
}

}  // namespace
}  // namespace posecast::test
