// Saving and restoring, the events of ticks that run again, snapshots, and logs.
#include "harness/worlds.h"
#include "posecast/base/files.h"
#include "posecast/world/replay.h"
#include "posecast/world/world_internals.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

// At 8 Hz, character 1's beats are on ticks 3, 19 and so on, and its guard window is open from tick 5 to 13.
class Rollback : public testing::Test {
 protected:
  Rollback() {
    venue.Spawn();
    venue.Tick();
    EXPECT_THAT(world.Save(start), IsOk());
  }

  std::string RunTo(uint64_t tick) {
    std::vector<Event> events;
    while (world.tick() < tick) {
      venue.Tick();
      for (const Event& event : world.Report().events) events.push_back(event);
      retracted += FormatEvents(world.Report().retracted);
    }
    return FormatEvents(events);
  }

  StreamedWorld venue{StreamTestCatalog(), {.tick_rate = 8}};
  World& world = venue.world;
  SavedWorld start;
  std::string retracted;
};

TEST_F(Rollback, TheSameTicksGiveTheSameBitsAndNoEventTwice) {
  EXPECT_EQ(RunTo(8), "3:beat 5:[guard");
  const uint64_t hash = world.Hash();
  ASSERT_THAT(world.Restore(start), IsOk());
  EXPECT_NE(world.Hash(), hash);
  EXPECT_EQ(RunTo(8), "");
  EXPECT_EQ(world.Hash(), hash);
  EXPECT_EQ(RunTo(13), "13:guard]");
}

TEST_F(Rollback, OtherTicksDeliverWhatDiffersAndPutWindowsRight) {
  TestSubscriber& watcher = venue.Join();
  RunTo(8);
  ASSERT_THAT(world.Restore(start), IsOk());
  venue.Send(1, SetRate{0.4});
  EXPECT_EQ(RunTo(11), "6:beat 8:guard] 11:[guard");
  EXPECT_EQ(retracted, "3:beat");
  EXPECT_EQ(FormatEvents(watcher.events()), "3:beat 5:[guard 9:beat 9:guard] 11:[guard");
  EXPECT_THAT(watcher.frames(), SizeIs(11));
}

TEST_F(Rollback, ANewWindowThatLiesWhollyInTheTicksThatRunAgainIsDelivered) {
  venue.Send(1, SetRate{0});
  EXPECT_EQ(RunTo(15), "");
  ASSERT_THAT(world.Restore(start), IsOk());
  EXPECT_THAT(RunTo(15), testing::MatchesRegex("3:beat [0-9]+:\\[guard [0-9]+:guard]"));
}

TEST_F(Rollback, NothingOfAConfirmedTickIsDeliveredAgain) {
  RunTo(8);
  world.Confirm(6);
  ASSERT_THAT(world.Restore(start), IsOk());
  venue.Send(1, SetRate{0.4});
  EXPECT_EQ(RunTo(8), "8:guard]");
  EXPECT_EQ(retracted, "");
}

TEST_F(Rollback, OneCharacterGoesBackAloneWithItsWindows) {
  venue.Spawn();
  std::optional<SavedCharacter> early;
  ASSERT_THAT(world.Save(1, early), IsOk());
  const uint64_t early_hash = world.Hash(1).value();
  RunTo(8);
  const uint64_t other = world.Hash(2).value();
  ASSERT_THAT(early ? world.Restore(1, *early) : absl::UnknownError(""), IsOk());
  EXPECT_EQ(world.Hash(1).value(), early_hash);
  EXPECT_EQ(world.Hash(2).value(), other);
  EXPECT_EQ(RunTo(10), "9:guard] 10:beat");
}

TEST_F(Rollback, ASaveHasTheCommandsOfASpawnsOwnTick) {
  venue.Send(venue.Spawn(), SetRate{2});
  venue.Tick();
  ASSERT_THAT(world.Save(start), IsOk());
  RunTo(8);
  const uint64_t hash = world.Hash();
  ASSERT_THAT(world.Restore(start), IsOk());
  EXPECT_EQ(world.GetCharacter(2).value().rate, 2);
  RunTo(8);
  EXPECT_EQ(world.Hash(), hash);
}

TEST_F(Rollback, OnlyItsOwnPastIsARollback) {
  RunTo(6);
  SavedWorld abandoned;
  ASSERT_THAT(world.Save(abandoned), IsOk());
  ASSERT_THAT(world.Restore(start), IsOk());
  venue.Send(1, SetRate{0});
  RunTo(8);
  EXPECT_EQ(WorldInternals::Of(world).view().epoch(), 0);
  ASSERT_THAT(world.Restore(abandoned), IsOk());
  EXPECT_EQ(WorldInternals::Of(world).view().epoch(), 1);

  // Two worlds that start from one save have that tick as their common past, but no later tick.
  World twin = NewWorld(StreamTestCatalog(), 8);
  ASSERT_THAT(twin.Restore(abandoned), IsOk());
  twin.Step();
  RunTo(8);
  ASSERT_THAT(world.Restore(abandoned), IsOk());
  EXPECT_EQ(WorldInternals::Of(world).view().epoch(), 1);
  RunTo(8);
  ASSERT_THAT(world.LoadSnapshot(twin.SaveSnapshot().value()), IsOk());
  EXPECT_EQ(WorldInternals::Of(world).view().epoch(), 2);
}

TEST_F(Rollback, AWorldIsNotSavedWhileARestoredWindowIsUntold) {
  std::optional<SavedCharacter> early;
  ASSERT_THAT(world.Save(1, early), IsOk());
  RunTo(8);
  ASSERT_THAT(early ? world.Restore(1, *early) : absl::UnknownError(""), IsOk());
  EXPECT_THAT(world.Save(start), Fails(absl::StatusCode::kFailedPrecondition, "straight after a tick"));
}

TEST_F(Rollback, AFarRestoreIsANewWorldToSubscribers) {
  TestSubscriber& watcher = venue.Join();
  RunTo(100);
  ASSERT_THAT(world.Restore(start), IsOk());
  EXPECT_EQ(RunTo(3), "3:beat");
  EXPECT_THAT(watcher.closed, Fails(kUnavailable, "restored"));
  EXPECT_NE(venue.Join({.resume = watcher.last().ToResume()}).last().world_id, watcher.last().world_id);
}

TEST_F(Rollback, ASnapshotHoldsBlackboardsSchedulesAndTraits) {
  ASSERT_THAT(world.WriteBlackboard("squad", {{{"secret", 4}}}), IsOk());
  ASSERT_THAT(world.Send(1, {{Bind{"squad"}, MarkInput{9}, SetGroups{8}}}), IsOk());
  ASSERT_THAT(world.Send(1, {{Play{.state = "bow"}}}, 9), IsOk());
  EXPECT_THAT(world.SaveSnapshot(), Fails(kFailedPrecondition, "straight after a tick"));
  RunTo(6);
  World other = NewWorld(StreamTestCatalog(), 8);
  ASSERT_THAT(other.LoadSnapshot(world.SaveSnapshot().value()), IsOk());
  EXPECT_THAT(WorldInternals::Of(other).view().character_at(0).appearance.body_groups, SizeIs(1));
  for (World* each : {&world, &other}) {
    ASSERT_THAT(each->WriteBlackboard("squad", {{{"secret", 5}}}), IsOk());
    EXPECT_EQ(each->Spawn({"main"}).value(), 2);
    while (each->tick() < 9) each->Step();
  }
  EXPECT_EQ(other.Hash(), world.Hash());
  EXPECT_EQ(other.GetCharacter(1).value().machines.at(0).state, "bow");
}

TEST_F(Rollback, ADamagedOrMismatchedSnapshotIsRefusedWhole) {
  const std::string good = world.SaveSnapshot().value();
  RunTo(4);
  const uint64_t hash = world.Hash();
  for (size_t i = 0; i < good.size(); ++i) {
    std::string damaged = good;
    damaged[i] ^= 0x10;
    ASSERT_THAT(world.LoadSnapshot(damaged), Not(IsOk())) << i;
    ASSERT_EQ(world.LoadSnapshot(good.substr(0, i)).code(), kDataLoss) << i;
  }
  EXPECT_THAT(world.LoadSnapshot("posecast snapshot 99\n"), Fails(kFailedPrecondition, "format 99"));
  EXPECT_THAT(world.LoadSnapshot(good, 1), Fails(kInvalidArgument, "a world's snapshot"));
  EXPECT_EQ(world.Hash(), hash);
  EXPECT_THAT(NewWorld(StreamTestCatalog(), 30).LoadSnapshot(good), Fails(kFailedPrecondition, "8 Hz"));
  EXPECT_THAT(NewWorld(PuppetFolder(R"("pose": "B")").Load(), 8).LoadSnapshot(good),
              Fails(kFailedPrecondition, "'main' has changed"));
}

TEST(Snapshots, OutliveAChangeOfLayoutOrCommentsInTheFiles) {
  TestCharacter actor(R"("pose": {"clip": {"name": "A", "speed": 2}})");
  World other = NewWorld(PuppetFolder("// Quick.\n"
                                      R"("pose": {"clip": {"speed": 2,   "name": "A"}})")
                             .Load(),
                         10);
  EXPECT_THAT(other.LoadSnapshot(actor.Step(3).world().SaveSnapshot().value()), IsOk());
}

TEST_F(Rollback, AnOwnersFramesCarryItsCharactersState) {
  ASSERT_THAT(venue.broadcast.SetView("me", ViewRule{.owned = {1}}), IsOk());
  TestSubscriber& owner = venue.Join({.name = "me"});
  TestSubscriber& other = venue.Join();
  venue.Send(1, MarkInput{41});
  RunTo(6);
  EXPECT_THAT(other.last().owned, IsEmpty());
  const OwnedState& state = owner.last().owned.at(0);
  EXPECT_EQ(state.input, 41);
  TestCharacter local(StreamTestCatalog(), {"main"}, 8);
  ASSERT_THAT(local.world().LoadSnapshot(state.snapshot, local.id()), IsOk());
  EXPECT_EQ(local.world().Hash(local.id()).value(), state.hash);
}

class Recording : public Rollback {
 protected:
  Recording() {
    EXPECT_THAT(world.Record(folder.path() / "log"), IsOk());
    venue.Spawn();
    EXPECT_THAT(world.WriteBlackboard("squad", {{{"secret", 4}}}), IsOk());
    EXPECT_THAT(world.Send(2, {{Bind{"squad"}, Play{.state = "bow"}}}, 5), IsOk());
    RunTo(6);
    EXPECT_THAT(world.Restore(start), IsOk());
    venue.Send(1, SetRate{2});
    world.BeginTick();
    EXPECT_THAT(world.Correct({1, {{{1, 2, 3}}}}), IsOk());
    world.EndTick();
    RunTo(10);
    log = ReadWhole(folder.path() / "log").value();
  }

  static std::unique_ptr<Replay> RunAll(std::string_view bytes) {
    std::unique_ptr<Replay> replay = Replay::Open(bytes, StreamTestCatalog(), nullptr).value();
    while (replay->Step().value()) {
    }
    return replay;
  }

  TempFolder folder;
  std::string log;
};

TEST_F(Recording, AReplayEndsInTheSameState) {
  const std::unique_ptr<Replay> replay = RunAll(log);
  EXPECT_EQ(replay->world().Hash(), world.Hash());
  EXPECT_EQ(replay->difference(), std::nullopt);
  EXPECT_FALSE(replay->is_cut_short());
  EXPECT_THAT(world.Record(folder.path() / "log"), Fails(kAlreadyExists, "exists"));
}

TEST_F(Recording, ALogThatIsCutShortPlaysUpToTheCut) {
  for (const std::string& cut :
       {log.substr(0, log.size() - 3), log.substr(0, log.size() - 3) + std::string(4096, '\0')}) {
    const std::unique_ptr<Replay> replay = RunAll(cut);
    EXPECT_EQ(replay->world().tick(), 9);
    EXPECT_TRUE(replay->is_cut_short());
  }
}

TEST_F(Recording, TheFirstTickThatDiffersIsNamed) {
  const std::unique_ptr<Replay> replay = Replay::Open(log, StreamTestCatalog(), nullptr).value();
  for (int tick = 0; tick < 2; ++tick) ASSERT_THAT(replay->Step(), IsOk());
  ASSERT_THAT(replay->world().Send(1, {{SetRate{1.0001}}}), IsOk());
  while (replay->Step().value()) {
  }
  EXPECT_THAT(replay->difference(), testing::Optional(testing::Field(&ReplayDifference::tick, 4)));
}

TEST(Saves, AreIndependentValuesThatCanBeCopiedMovedAndFilledAgain) {
  World world = NewWorld(PuppetFolder(R"("pose": "A")").Load(), 10);
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  world.Step();
  SavedWorld saved;
  std::optional<SavedCharacter> character;
  ASSERT_THAT(world.Save(saved), IsOk());
  ASSERT_THAT(world.Save(1, character), IsOk());
  const uint64_t world_hash = world.Hash();
  const uint64_t character_hash = world.Hash(1).value();
  const SavedWorld copy = saved;
  const std::vector<std::optional<SavedCharacter>> characters = {character, std::exchange(character, character)};

  world.Step();
  ASSERT_THAT(world.Save(saved), IsOk());
  ASSERT_THAT(world.Save(1, character), IsOk());
  EXPECT_EQ(saved.tick, 2);
  EXPECT_EQ(copy.tick, 1);
  for (const std::optional<SavedCharacter>& each : characters) {
    world.Step();
    ASSERT_THAT(each ? world.Restore(1, *each) : absl::UnknownError(""), IsOk());
    EXPECT_EQ(world.Hash(1).value(), character_hash);
  }

  World moved = std::move(world);
  ASSERT_THAT(moved.Restore(copy), IsOk());
  EXPECT_EQ(moved.Hash(), world_hash);
  ASSERT_THAT(moved.Restore(SavedWorld()), IsOk());
  EXPECT_EQ(moved.tick(), 0);
  EXPECT_THAT(moved.characters(), IsEmpty());
}

}  // namespace
}  // namespace posecast::test
