#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kTravels =
    R"("clips": {"Travel": {"root_motion": true}, "A": {"ground_speed": 1}, "B": {"ground_speed": 4}})";

TEST(Pace, ADurationScalesAClipToTakeThatLong) {
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "B", "duration": 0.5}})").Step().Time('B'), 0.4,
              kPoseTolerance);
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "B", "duration": 0.5, "speed": 2}})").Step().Time('B'), 0.8,
              kPoseTolerance);
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "B", "duration": 0, "loop": false}})").Step().Time('B'), 2,
              kPoseTolerance);
}

TEST(Pace, AGroundSpeedIsMetByRootMotionOrByWhatTheRigSays) {
  EXPECT_THAT(TestCharacter(R"("pose": {"clip": {"name": "Travel", "ground_speed": 3}})", kTravels)
                  .Step(10)
                  .placement()
                  .position,
              IsAt(0, 0, 3));
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "B", "ground_speed": 1}})", kTravels).Step(4).Time('B'), 0.1,
              kPoseTolerance);
  EXPECT_THAT(PuppetFolder(R"("pose": {"clip": {"name": "C", "ground_speed": 1}})").Problems(),
              HasSubstr("'C' covers no ground"));
}

TEST(Pace, ASyncedBlendFitsAsAWhole) {
  // Half of a 1 m loop and half of an 8 m one cover 4.5 m, so 9 m/s is two loops a second.
  const std::string blend = R"("pose": {"blend": {"from": "A", "to": "B", "by": 0.5, )";
  EXPECT_NEAR(TestCharacter(blend + R"("ground_speed": 9}})", kTravels).Step().Time('A'), 0.2, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(blend + R"("duration": 0.25}})").Step().Time('B'), 0.8, kPoseTolerance);
  EXPECT_THAT(PuppetFolder(blend + R"("duration": 1, "sync": false}})").Problems(), HasSubstr("only a synced blend"));
}

TEST(Pace, AGroundSpeedHoldsInEveryDirectionOfA2dBlend) {
  const PuppetFolder folder(R"("parameters": {"x": {"type": "float"}, "y": {"type": "float"}},
      "pose": {"blend_2d": {"x": "x", "y": "y", "ground_speed": 3, "points": [
        {"at": [0, 1], "pose": "A"}, {"at": [1, 0], "pose": "B"}, {"at": [-1, 0], "pose": "D"}]}})",
                            R"("clips": {"A": {"root_track": [{"time": 1, "position": [0, 0, 2]}]},
                                         "B": {"root_track": [{"time": 2, "position": [3, 0, 0]}]},
                                         "D": {"root_track": [{"time": 1, "position": [-1, 0, 0]}]}})");
  for (const double x : {-1.0, -0.5, -0.2, 0.0, 0.3, 0.5, 0.9}) {
    TestCharacter actor(folder, {.graph = "main", .parameters = {{"x", x}, {"y", 1 - std::abs(x)}}});
    EXPECT_NEAR(glm::length(actor.Step(20).placement().position), 6, 1e-3) << x;
  }
}

TEST(Pace, MotionScaleChangesTheTravelAndNotTheTime) {
  TestCharacter actor(
      R"("parameters": {"far": {"type": "float", "default": 2}}, "pose": {"clip": {"name": "Travel", "motion_scale": "far"}})",
      kTravels);
  EXPECT_THAT(actor.Step(2).Set("far", 0.5).Step(2).placement().position, IsAt(0, 0, 0.8 + 0.2));
  EXPECT_NEAR(actor.Get().clip.value_or(ClipTime()).time, 0.4, kPoseTolerance);
}

constexpr const char* kMarkedTravel = R"("clips": {"Travel": {"root_motion": true, "tracks": [{"events": [
  {"time": 0.05, "cue": "early"}, {"time": 0.3, "cue": "tap"}, {"time": 0.5, "end": 0.7, "cue": "hold"}]}]}})";

TEST(DrivenClip, PassesTheEventsAndMotionBetweenItsTimesInEitherDirection) {
  TestCharacter actor(
      R"("parameters": {"t": {"type": "float", "default": 0.2}}, "pose": {"clip": {"name": "Travel", "loop": false, "time": "t"}})",
      kMarkedTravel);
  EXPECT_THAT(actor.Step().Set("t", 0.6).Step().placement().position, IsAt(0, 0, 0.8));
  EXPECT_THAT(actor.Step().Set("t", 0.1).Step().placement().position, IsAt(0, 0, -0.2));
  EXPECT_EQ(actor.TakeEvents(), "2:tap 2:[hold 4:hold] 4:tap");
  EXPECT_THAT(actor.Set("t", 9.0).Step().placement().position, IsAt(0, 0, 1.6));
}

TEST(DrivenClip, GoesTheShorterWayRoundALoop) {
  TestCharacter actor(
      R"("parameters": {"t": {"type": "float", "default": 0.9}}, "pose": {"clip": {"name": "Travel", "time": "t", "loop": true}})",
      kMarkedTravel);
  EXPECT_THAT(actor.Set("t", 0.1).Step().placement().position, IsAt(0, 0, 0.4));
  EXPECT_THAT(actor.Set("t", -0.1).Step().placement().position, IsAt(0, 0, 0));
  EXPECT_EQ(actor.TakeEvents(), "1:early 2:early");
}

TEST(DrivenClip, ShowsEitherEndThatItIsDrivenTo) {
  for (const std::string loop : {"true", "false"}) {
    TestCharacter actor(
        R"("parameters": {"t": {"type": "float", "default": 0.2}}, "pose": {"clip": {"name": "A", "time": "t", "loop": )" +
        loop + "}}");
    EXPECT_NEAR(actor.Set("t", 0.0).Step().Time('A'), 0, kPoseTolerance);
    EXPECT_NEAR(actor.Set("t", 0.8).Step().Set("t", 1.0).Step().Time('A'), 1, kPoseTolerance);
  }
}

TEST(Pace, OfASyncGroupIsItsOwnAndNotItsMembers) {
  const std::string group =
      R"("sync_groups": {"g": {"ground_speed": 1}}, "pose": {"sync_group": "g", "clip": {"name": "B")";
  EXPECT_NEAR(TestCharacter(group + "}}", kTravels).Step(4).Time('B'), 0.1, kPoseTolerance);
  EXPECT_THAT(PuppetFolder(group + R"(, "duration": 1}})", kTravels).Problems(),
              HasSubstr("warning: sync overrides this"));
}

}  // namespace
}  // namespace posecast::test
