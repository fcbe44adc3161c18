#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kPlayedClips = R"("clips": {"Travel": {"root_motion": true}, "A": {"tracks": [{"events": [
  {"time": 0, "cue": "start"}, {"time": 0.3, "cue": "tap"}, {"time": 0.5, "end": 0.8, "cue": "trail"}]}]}})";

class PlayerTest : public testing::Test {
 protected:
  TestCharacter& Do(const ControlClip& control) { return actor.Send(control); }

  TestCharacter actor{PuppetFolder(R"("pose": "A")", kPlayedClips), {.rig = "puppet"}};
};

TEST_F(PlayerTest, RestsUntilItIsGivenAClip) {
  EXPECT_THAT(actor.Step().Joint("a").translation, IsAt(0, 0, 0));
  EXPECT_THAT(actor.Try(ControlClip{.seek = 1}), Fails(absl::StatusCode::kFailedPrecondition, "no clip yet"));
  EXPECT_THAT(actor.Try(ControlClip{"Bnd"}), Fails(absl::StatusCode::kNotFound, "did you mean 'Bend'?"));
  EXPECT_THAT(TestCharacter(R"("pose": "A")").Try(ControlClip{"A"}),
              Fails(absl::StatusCode::kFailedPrecondition, "has a graph"));
}

TEST_F(PlayerTest, LoopsAtTheCharactersRateUntilToldNotTo) {
  EXPECT_NEAR(Do({"A"}).Send(SetRate{2}).Step(6).Time('A'), 0.2, kPoseTolerance);
  EXPECT_NEAR(Do({.loop = false}).Step(9).Time('A'), 1, kPoseTolerance);
  EXPECT_NEAR(Do({.transport = Transport::kPlay}).Step().Time('A'), 0.2, kPoseTolerance);
}

TEST_F(PlayerTest, APauseHoldsTheTimeAndItsWindows) {
  Do({"A"}).Step(6);
  EXPECT_NEAR(Do({.transport = Transport::kPause}).Step(4).Time('A'), 0.6, kPoseTolerance);
  EXPECT_EQ(Do({.transport = Transport::kPlay}).Step(2).TakeEvents(), "1:start 3:tap 5:[trail 12:trail]");
}

TEST_F(PlayerTest, AStopEndsOpenWindowsAndGoesBackToTheStart) {
  Do({"A"}).Step(6).TakeEvents();
  EXPECT_EQ(Do({.transport = Transport::kStop}).Step(3).TakeEvents(), "7:trail]");
  EXPECT_NEAR(actor.Time('A'), 0, kPoseTolerance);
  EXPECT_EQ(Do({.transport = Transport::kPlay}).Step().TakeEvents(), "10:start");
}

TEST_F(PlayerTest, ASeekFiresNoPointsAndMovesNothing) {
  EXPECT_EQ(Do({.name = "A", .seek = 0.3}).Step().TakeEvents(), "");
  EXPECT_EQ(Do({.seek = 0.6}).Step().TakeEvents(), "2:[trail");
  EXPECT_EQ(Do({.seek = 0.1}).Step().TakeEvents(), "3:trail]");
  EXPECT_THAT(Do({.name = "Travel", .seek = 0.5}).Step().placement().position, IsAt(0, 0, 0.2));
}

TEST_F(PlayerTest, ReversedItStartsAtTheEndOrTurnsWhereItIs) {
  EXPECT_NEAR(Do({.name = "B", .reverse = true}).Step(3).Time('B'), 1.7, kPoseTolerance);
  EXPECT_NEAR(Do({.reverse = false}).Step().Time('B'), 1.8, kPoseTolerance);
}

TEST(Sprite, HasOnlyClipsWithTimesAndEvents) {
  const PuppetFolder folder(R"("pose": "A")");
  folder.Write(
      "sprite.rig.json",
      R"({"clips": {"idle": {"duration": 1}, "run": {"duration": 0.5, "tracks": [{"events": [{"time": 0.2, "cue": "step"}]}]}}})");
  folder.Write("sprite.graph.json", R"({"rig": "sprite.rig.json", "parameters": {"x": {"type": "float"}},
    "pose": {"blend": {"from": "idle", "to": "run", "by": "x", "sync": false}}})");
  TestCharacter actor(folder, {"sprite"});
  EXPECT_THAT(actor.Step().Get().clip,
              testing::Optional(testing::FieldsAre("idle", testing::DoubleNear(0.1, kPoseTolerance))));
  EXPECT_THAT(actor.Set("x", 0.6).Step(6).Get().clip,
              testing::Optional(testing::FieldsAre("run", testing::DoubleNear(0.2, kPoseTolerance))));
  EXPECT_EQ(actor.TakeEvents(), "2:step 7:step");
  EXPECT_THAT(actor.Pose(), IsEmpty());

  folder.Write("sprite.rig.json", R"({"clips": {"idle": {"duration": 1}, "run": {}}})");
  EXPECT_THAT(folder.Problems(), HasSubstr("without a model, a clip needs a 'duration'"));
}

}  // namespace
}  // namespace posecast::test
