#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kMarkedClip = R"("clips": {"A": {"tracks": [{"events": [
    {"time": 0, "cue": "start"}, {"time": 0.25, "cue": "early"}, {"time": 0.5, "end": 0.8, "cue": "late"}]}]}})";

TEST(ClipNode, MovesByItsSpeedTimesTheCharactersRate) {
  TestCharacter actor(R"("pose": {"clip": {"name": "B", "speed": 3}})");
  EXPECT_NEAR(actor.Time('B'), 0, kPoseTolerance);
  EXPECT_NEAR(actor.Step().Time('B'), 0.3, kPoseTolerance);
  EXPECT_NEAR(actor.Send(SetRate{0.5}).Step().Time('B'), 0.45, kPoseTolerance);
}

TEST(ClipNode, LoopsOrHoldsItsLastPose) {
  EXPECT_NEAR(TestCharacter(R"("pose": "A")").Step(10).Time('A'), 0, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(R"("pose": "A")").Step(23).Time('A'), 0.3, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "A", "loop": false}})").Step(23).Time('A'), 1, kPoseTolerance);
}

TEST(ClipNode, StandsStillAtANegativeSpeed) {
  EXPECT_NEAR(TestCharacter(R"("pose": {"clip": {"name": "A", "speed": -1}})").Step(3).Time('A'), 0, kPoseTolerance);
}

TEST(ClipNode, ReversedStartsAtItsEndAndTurnsRoundWhereItIs) {
  TestCharacter actor(R"("parameters": {"back": {"type": "bool", "default": true}},
                 "pose": {"clip": {"name": "A", "reverse": "back"}})");
  EXPECT_NEAR(actor.Time('A'), 1, kPoseTolerance);
  EXPECT_NEAR(actor.Step(3).Time('A'), 0.7, kPoseTolerance);
  EXPECT_NEAR(actor.Set("back", false).Step().Time('A'), 0.8, kPoseTolerance);
}

TEST(ClipNode, SamplesEventsAfterTheLastTimeUpToNowAndItsStartAtFirst) {
  EXPECT_EQ(TestCharacter(R"("pose": "A")", kMarkedClip).Step(10).TakeEvents(),
            "1:start 3:early 5:[late 8:late] 10:start");
}

TEST(ClipNode, ReversedMirrorsItsEvents) {
  TestCharacter actor(R"("pose": {"clip": {"name": "A", "reverse": true, "loop": false}})", kMarkedClip);
  EXPECT_EQ(actor.Step(15).TakeEvents(), "2:[late 5:late] 8:early 10:start");
}

TEST(ClipNode, SamplesEveryLoopThatATickCrosses) {
  TestCharacter actor(R"("pose": {"clip": {"name": "A", "speed": 19}})", kMarkedClip);
  EXPECT_EQ(actor.Step().TakeEvents(), "1:start 1:early 1:[late 1:late] 1:start 1:early 1:[late 1:late]");
}

TEST(ClipNode, AWindowMayReachOverTheSeam) {
  const char* rig = R"("clips": {"A": {"tracks": [{"events": [{"time": 0.8, "end": 0.2, "cue": "w"}]}]}})";
  EXPECT_EQ(TestCharacter(R"("pose": "A")", rig).Step(12).TakeEvents(), "1:[w 2:w] 8:[w 12:w]");
  EXPECT_EQ(TestCharacter(R"("pose": {"clip": {"name": "A", "loop": false}})", rig).Step(9).TakeEvents(), "8:[w");
}

TEST(StillNode, ShowsTheTimeOfItsExpressionClampedAndHasNoEvents) {
  TestCharacter actor(R"("parameters": {"t": {"type": "float"}}, "pose": {"still": {"clip": "A", "time": "t / 2"}})",
                      kMarkedClip);
  EXPECT_NEAR(actor.Set("t", 1.2).Step().Time('A'), 0.6, kPoseTolerance);
  EXPECT_NEAR(actor.Set("t", 9).Step().Time('A'), 1, kPoseTolerance);
  EXPECT_EQ(actor.TakeEvents(), "");
}

TEST(RestNode, IsTheSkeletonsOwnPose) {
  EXPECT_THAT(TestCharacter(R"("pose": {"rest": {}})").Step().Joint("hand").translation, IsAt(0.8, 1.4, 0));
}

}  // namespace
}  // namespace posecast::test
