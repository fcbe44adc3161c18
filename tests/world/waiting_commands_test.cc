// Commands that wait in great numbers, for the next tick or for later ones.
#include "harness/worlds.h"
#include "posecast/world/commands/schedule.h"
#include "support/graphs/random_graph.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using world_internal::Schedule;

TEST(ScheduledCommands, GoWithTheirCharacterAndLeaveOthersInOrder) {
  World world = NewWorld(StreamTestCatalog(), 10);
  for (int i = 0; i < 2; ++i) ASSERT_THAT(world.Spawn({"main"}), IsOk());
  for (int32_t i = 1; i <= 1000; ++i) {
    ASSERT_THAT(world.Send(1, {{SetRate{2}}}, 2 + i), IsOk());
    if (i <= 3) {
      ASSERT_THAT(world.Send(2, {{SetParameter{"secret", i}}}, 3), IsOk());
    }
  }
  world.Step();
  const size_t bytes_before = world.SaveSnapshot().value().size();
  ASSERT_THAT(world.Despawn(1), IsOk());
  world.Step();
  EXPECT_LT(world.SaveSnapshot().value().size(), bytes_before / 20);
  world.Step();
  EXPECT_THAT(world.Report().failures, IsEmpty());
  EXPECT_EQ(world.GetCharacter(2).value().parameters.at(1).value, Value(3));
}

TEST(ScheduledCommands, AreLimitedInAllAndTheirRoomComesBack) {
  Schedule schedule;
  schedule.Add({1, std::vector<Command>(10, SetRate{1}), 5});
  EXPECT_TRUE(schedule.HasRoomFor(Schedule::kMaxCommands - 10));
  EXPECT_FALSE(schedule.HasRoomFor(Schedule::kMaxCommands - 9));
  schedule.RemoveAllOf(1);
  EXPECT_TRUE(schedule.HasRoomFor(Schedule::kMaxCommands));
}

// Many calls are checked against a copy of the character that is kept between them. One call with all the commands is
// checked from the character's own state, and so gives the answer to compare with.
TEST(WaitingCommands, ManyCallsInATickAreJudgedAsOneCallOfThemAllIs) {
  for (uint32_t seed = 0; seed < 6; ++seed) {
    RandomGraphs random(seed);
    const PuppetFolder files(R"("pose": "A")", random.Rig());
    random.WriteGraphs(files);
    World world = NewWorld(files.Load(), 10);
    ASSERT_THAT(world.Spawn({"main"}), IsOk());
    world.Step();
    SavedWorld start;
    ASSERT_THAT(world.Save(start), IsOk());
    World twin = NewWorld(world.catalog(), 10);

    std::vector<Command> accepted;
    for (int call = 0; call < 200; ++call) {
      accepted.push_back(random.Below(3) == 0 ? random.Input() : random.Interruption());
      const absl::Status status = world.Send(1, {&accepted.back(), 1});
      ASSERT_THAT(twin.Restore(start), IsOk());
      ASSERT_EQ(status, twin.Send(1, accepted)) << "seed " << seed << ", call " << call;
      if (!status.ok()) accepted.pop_back();
    }
    EXPECT_GT(accepted.size(), 50);
  }
}

}  // namespace
}  // namespace posecast::test
