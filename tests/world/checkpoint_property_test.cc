// After any accepted commands and reloads, every snapshot and checkpoint loads, and goes on as its world does.
#include <fmt/core.h>

#include "harness/worlds.h"
#include "posecast/folder/edition_store.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/log_player.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/world_internals.h"
#include "support/graphs/random_graph.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class AnyHistory : public testing::TestWithParam<uint32_t> {
 protected:
  // Writes the next version of the files, which may give `main` other graphs or another skeleton. The skeleton of
  // `giant` always differs from that of `main`.
  void WriteFiles() {
    if (edits++ == 0 || random.Below(2) == 0) random.WriteGraphs(files);
    files.Write("puppet.rig.json", fmt::format(R"({{"model": "puppet.glb", "scale": {},
        {}}}{})",
                                               1 + random.Below(2), rig, std::string(edits, ' ')));
    files.Write("giant.rig.json", R"({"model": "puppet.glb", "scale": 3})");
    files.Write("giant.graph.json", R"({"rig": "giant.rig.json", "pose": "A"})");
  }

  std::shared_ptr<GraphFolder> Load() {
    WriteFiles();
    std::shared_ptr<GraphFolder> loaded = GraphFolder::Load(files.path()).value();
    EXPECT_THAT(loaded->editions().KeepPacksIn(packs.path()), IsOk());
    return loaded;
  }

  CharacterId Anyone() {
    return world.characters().empty() ? 1
                                      : world.characters()[random.Below(static_cast<int>(world.characters().size()))];
  }

  Command AnyCommand() {
    switch (random.Below(10)) {
      case 0:
        return ChangeGraph{random.Below(2) == 0 ? "giant" : "main", "", random.Below(3) == 0 ? 0.3 : 0};
      case 1:
        return Follow{random.Below(3) == 0 ? 0 : Anyone(), "grip"};
      case 2:
        return random.Below(2) == 0 ? Command(Bind{"board"}) : Unbind{"board"};
      case 3:
      case 4:
        return random.Input();
      default:
        return random.Interruption();
    }
  }

  // Makes some random calls. Many are refused, which tests just as much.
  void MakeCalls() {
    for (int calls = random.Below(6); calls > 0; --calls) {
      std::vector<Command> commands(1 + random.Below(3));
      std::ranges::generate(commands, [this] { return AnyCommand(); });
      const uint64_t tick = random.Below(6) == 0 ? world.tick() + 2 + random.Below(3) : 0;
      accepted += world.Send(Anyone(), commands, tick).ok() ? 1 : 0;
    }
    if (world.characters().size() < 3 || random.Below(10) == 0) world.Spawn({"main"}).IgnoreError();
    if (random.Below(12) == 0) world.Despawn(Anyone()).IgnoreError();
    if (random.Below(4) == 0) world.WriteBlackboard("board", {{{"x", random.Between(0, 1)}}}).IgnoreError();
  }

  void MaybeReload() {
    if (random.Below(15) == 0) Reload();
  }

  void Reload() {
    WriteFiles();
    Diagnostics diagnostics;
    ASSERT_TRUE(folder->Reload(diagnostics)) << diagnostics.status();
    ASSERT_THAT(world.Reload(folder->catalog()), IsOk());
  }

  // Loads a checkpoint into a copy of the world, and compares the two before and after a tick. Sometimes the copy is
  // made as a restarted server would make it, with only the packs of earlier editions.
  void ExpectCheckpointToGoOnAlike() {
    v1::LogEntry::Start start;
    WorldInternals::Of(world).checkpoints().Take()(start);
    const std::shared_ptr<GraphFolder> later = random.Below(8) == 0 ? GraphFolder::Load(files.path()).value() : folder;
    if (later != folder) later->editions().FindPacksIn(packs.path());
    const absl::StatusOr<std::unique_ptr<World>> copy = LogPlayer::Begin(start, later->catalog(), {});
    ASSERT_THAT(copy, IsOk());
    ASSERT_EQ((*copy)->Hash(), world.Hash());
    (*copy)->BeginTick();
    world.BeginTick();
    ASSERT_EQ((*copy)->Hash(), world.Hash());
  }

  RandomGraphs random{GetParam()};
  const std::string rig = random.Rig();
  const PuppetFolder files{R"("pose": "A")"};
  const TempFolder packs;
  size_t edits = 0;
  const std::shared_ptr<GraphFolder> folder = Load();
  World world = NewWorld(folder->catalog(), 10);
  int accepted = 0;
};

TEST_P(AnyHistory, EverySnapshotAndCheckpointLoadsAndGivesTheSameHash) {
  World spare = NewWorld(folder->catalog(), 10);
  world.BeginTick();
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(fmt::format("tick {}", world.tick()));
    // The world is between the halves of a tick here, as when a game holds a step.
    WorldInternals::Of(world).checkpoints().Prepare();
    if (random.Below(3) == 0) MakeCalls();
    world.EndTick();
    if (!WorldInternals::Of(world).view().has_waiting_commands()) {
      ASSERT_THAT(spare.LoadSnapshot(world.SaveSnapshot().value()), IsOk());
      ASSERT_EQ(spare.Hash(), world.Hash());
    }
    MaybeReload();
    WorldInternals::Of(world).checkpoints().Prepare();
    MakeCalls();
    MaybeReload();
    WorldInternals::Of(world).checkpoints().CanTake() ? ExpectCheckpointToGoOnAlike() : world.BeginTick();
    if (HasFatalFailure()) return;
  }
  EXPECT_GT(accepted, 10);
}

// Refused calls are in no journal, so they must leave nothing behind, also between two reloads.
TEST_P(AnyHistory, AJournalGivesTheSameHash) {
  World copy = NewWorld(folder->catalog(), 10);
  LogPlayer player;
  WorldInternals::Of(world).log().SetJournal(
      [&](const v1::LogEntry& entry) { EXPECT_THAT(player.Apply(entry, copy), IsOk()); });

  for (int round = 0; round < 30; ++round) {
    MakeCalls();
    world.Step();
    for (int reloads = random.Below(4) == 0 ? 2 : 0; reloads > 0; --reloads) {
      Reload();
      ASSERT_FALSE(world.Send(Anyone(), {{Play{"no such state"}}}).ok());
    }
    world.Step();
    ASSERT_EQ(copy.Hash(), world.Hash()) << "tick " << world.tick();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyHistory, testing::Range(0u, 20u));

}  // namespace
}  // namespace posecast::test
