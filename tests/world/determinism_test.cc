// One character gives the same pinned hashes, however its world is run. crowd_determinism_test.cc does the same for a
// crowd.
#include "harness/streamed_world.h"
#include "harness/worlds.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/world/rollback/snapshots.h"
#include "posecast/world/world_internals.h"
#include "support/graphs/pinned.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// How the world around the pinned character is run.
struct Setting {
  size_t crowd = 0;
  Threads threads = CallersThread;
  bool is_watched = false;
};

const std::vector<std::shared_ptr<graph::Catalog>>& PinnedCatalogs() {
  static const std::vector catalogs = {PinnedFolder().Load(), PinnedMovesFolder().Load()};
  return catalogs;
}

// Plays the pinned input, and appends the character's hashes half way and at the end.
void AppendHashes(const std::shared_ptr<graph::Catalog>& catalog, const Setting& setting,
                  std::vector<uint64_t>& hashes) {
  StreamedWorld venue(NewWorld(catalog, {}, {setting.threads}));
  for (size_t i = 0; i < setting.crowd; ++i) venue.Spawn();
  const CharacterId hero = venue.world.Spawn({.graph = "main", .seed = 1}).value();
  venue.Tick();
  TestSubscriber* watcher = setting.is_watched ? &venue.Join() : nullptr;
  for (uint64_t tick = 2; tick <= kPinnedTicks; ++tick) {
    EXPECT_THAT(venue.world.Send(hero, PinnedInput(tick)), IsOk());
    venue.Tick();
    if (watcher != nullptr && tick % 10 == 0) {
      watcher->Forget();
      EXPECT_THAT(venue.world.Locate({hero, SecondsAgo{0.2}}), IsOk());
    }
    if (tick % (kPinnedTicks / 2) == 0) hashes.push_back(venue.world.Hash(hero).value());
  }
}

std::vector<uint64_t> PinnedHashes(const Setting& setting) {
  std::vector<uint64_t> hashes;
  for (const auto& catalog : PinnedCatalogs()) AppendHashes(catalog, setting, hashes);
  return hashes;
}

auto IsPinned() { return ElementsAre(kPinnedHalfWay, kPinnedAtEnd, kPinnedMovesHalfWay, kPinnedMovesAtEnd); }

TEST(Determinism, AloneAndUnwatched) { EXPECT_THAT(PinnedHashes({}), IsPinned()); }

TEST(Determinism, InACrowdOnSeveralThreads) {
  const auto backwards = [](size_t count, absl::FunctionRef<void(size_t)> work) {
    AllCores(count, [&](size_t i) { work(count - 1 - i); });
  };
  EXPECT_THAT(PinnedHashes({.crowd = 130, .threads = backwards}), IsPinned());
}

TEST(Determinism, WatchedOnEachInstructionSet) {
  const std::string usual = InstructionSet();
  for (const std::string& name : InstructionSets()) {
    UseInstructionSet(name);
    EXPECT_THAT(PinnedHashes({.is_watched = true}), IsPinned()) << name;
  }
  UseInstructionSet(usual);
}

void ExpectTheSameThroughSnapshots(const std::shared_ptr<graph::Catalog>& catalog) {
  World straight = NewWorld(catalog, 30);
  World copied = NewWorld(catalog, 30);
  ASSERT_THAT(straight.Spawn({"main"}), IsOk());
  straight.Step();
  for (uint64_t tick = 2; tick < 1100; ++tick) {
    ASSERT_THAT(tick % 2 == 0
                    ? copied.LoadSnapshot(straight.SaveSnapshot().value())
                    : copied.LoadSnapshot(
                          WorldInternals::Of(straight).snapshots().Save(1, graph::FieldKeys::kIndices).value(), 1),
                IsOk());
    for (World* world : {&straight, &copied}) {
      ASSERT_THAT(world->Send(1, PinnedInput(tick)), IsOk());
      world->Step();
    }
    ASSERT_EQ(copied.Hash(), straight.Hash()) << tick;
  }
  EXPECT_THAT(copied.GetCharacter(1).value().parameters,
              testing::Contains(SetParameter{"mood", std::string("mood 1077")}));
}

TEST(Determinism, ThroughASnapshotOnEveryTick) {
  for (const auto& catalog : PinnedCatalogs()) ExpectTheSameThroughSnapshots(catalog);
}

}  // namespace
}  // namespace posecast::test
