// A tick's two halves, and what its report tells the game.
#include <fmt/core.h>

#include "harness/gltf_writer.h"
#include "harness/worlds.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// A world whose character travels 0.2 m on each tick.
class Stepping : public testing::Test {
 protected:
  Stepping() {
    EXPECT_THAT(world.Spawn({.graph = "main", .placement = {{}, Turn(90, kY)}, .game_id = 77}), IsOk());
    world.Step();
  }

  World world = NewWorld(
      PuppetFolder(
          R"("pose": {"machine": {"initial": "go", "states": {"go": {"pose": "Travel"}, "stop": {"pose": "A", "on_enter": ["stopped"]}}}})",
          R"("clips": {"Travel": {"root_motion": true}})")
          .Load(),
      10);
};

TEST_F(Stepping, AReportHasRootMotionEventsAndStateChanges) {
  EXPECT_THAT(world.Report().state_changes, ElementsAre(StateChange{1, "main", "", "go"}));
  world.Step();
  const Movement movement = world.Report().movements.at(0);
  EXPECT_EQ(movement.game_id, 77);
  EXPECT_THAT(movement.root_motion.translation, IsAt(0, 0, 0.2));
  EXPECT_THAT(movement.placement.position, IsAt(0.2, 0, 0));
  EXPECT_THAT(world.Report().state_changes, IsEmpty());
  ASSERT_THAT(world.Send(1, {{Play{.state = "stop"}}}), IsOk());
  world.Step();
  EXPECT_THAT(world.Report().state_changes, ElementsAre(StateChange{1, "main", "go", "stop"}));
  EXPECT_EQ(FormatEvents(world.Report().events), "3:stopped");
}

TEST_F(Stepping, RootMotionCanBeOnlyReported) {
  ASSERT_THAT(world.Send(1, {{ApplyRootMotion{false}}}), IsOk());
  world.Step();
  EXPECT_THAT(world.Report().movements.at(0).root_motion.translation, IsAt(0, 0, 0.2));
  EXPECT_THAT(world.placement(1).position, IsAt(0, 0, 0));
}

TEST_F(Stepping, ScheduledCommandsApplyOnTheirTickOrFailInItsReport) {
  ASSERT_THAT(world.Send(1, {{Play{.state = "stop"}}}, 4), IsOk());
  ASSERT_THAT(world.Send(1, {{SetRate{0}, Play{.state = "fly"}}}, 3), IsOk());
  EXPECT_THAT(world.Send(1, {}, 1), Fails(kOutOfRange, "tick 1 has passed"));
  world.Step();
  world.Step();
  EXPECT_THAT(world.Report().failures.at(0).status, Fails(kNotFound, "'fly'"));
  EXPECT_THAT(world.placement(1).position, IsAt(0.4, 0, 0));
  world.Step();
  EXPECT_EQ(FormatEvents(world.Report().events), "4:stopped");
  EXPECT_THAT(world.Report().failures, IsEmpty());
}

TEST_F(Stepping, ACorrectionLandsBeforeHistoryAndClientsSeeTheTick) {
  EXPECT_THAT(world.Correct({1}), Fails(kFailedPrecondition, "between the halves"));
  StreamedWorld venue(std::move(world));
  venue.world.BeginTick();
  TestSubscriber& watcher = venue.Join();
  EXPECT_THAT(watcher.frames(), IsEmpty());
  EXPECT_THAT(venue.world.Report().movements.at(0).placement.position, IsAt(0.2, 0, 0));
  ASSERT_THAT(venue.world.Correct({1, {{{0.05, 0, 0}}}}), IsOk());
  venue.world.EndTick();
  venue.Publish();
  EXPECT_THAT(watcher.last().characters.at(0)->placement.position, IsAt(0.05, 0, 0));
  EXPECT_EQ(watcher.last().characters.at(0)->facts->game_id, 77);
  EXPECT_THAT(venue.world.Locate({1, SecondsAgo{0.05}}).value().placement.position, IsAt(0.025, 0, 0));
}

TEST(RootAxes, ARigChoosesWhatCountsAndTheRestStaysInThePose) {
  for (const auto& [axes, moved] :
       {std::pair(R"(["z"])", glm::dvec3(0, 0, 1.5)), std::pair(R"(["x", "y"])", glm::dvec3(0.5, 1, 0))}) {
    const PuppetFolder folder(R"("pose": "Climb")",
                              fmt::format(R"("root_axes": {}, "clips": {{"Climb": {{"root_motion": true}}}})", axes));
    GltfWriter gltf;
    gltf.Animation("Climb", {{0, "translation", {0, 1}, {0, 1, 0, 1, 3, 3}}});
    folder.Write("puppet.glb", gltf.Glb(R"("nodes": [{"name": "root"}])"));
    TestCharacter actor(folder);
    EXPECT_THAT(actor.Step(5).placement().position, IsWithin(1e-4, moved)) << axes;
    EXPECT_THAT(actor.Joint("root").translation, IsWithin(1e-4, glm::dvec3(0.5, 2, 1.5) - moved)) << axes;
  }
  TestCharacter straight(R"("pose": "Turn")", R"("clips": {"Turn": {"root_motion": true, "root_axes": ["x", "z"]}})");
  EXPECT_THAT(straight.Step(5).placement().rotation, IsTurn(0, kY));
  EXPECT_THAT(straight.Joint("root").rotation, IsTurn(45, kY));
}

TEST(RootAxes, AnAuthoredTrackMovesAClipThatPlaysOnTheSpot) {
  TestCharacter actor(
      R"("pose": "A")",
      R"("clips": {"A": {"root_track": [{"time": 0.5, "position": [0, 1, 2]}, {"time": 1, "position": [0, 1, 2], "turn": 90}]}})");
  EXPECT_THAT(actor.Step(15).placement().position, IsAt(2, 2, 2));
  EXPECT_THAT(PuppetFolder(R"("pose": "A")", R"("clips": {"A": {"root_track": [{"time": 2}]}})").Problems(),
              HasSubstr("'time' from 0 to 1"));
}

}  // namespace
}  // namespace posecast::test
