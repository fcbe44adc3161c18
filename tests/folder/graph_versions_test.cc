// How long the versions of a graph stay in memory after reloads.
#include <fmt/core.h>

#include "harness/streamed_world.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// The world runs at 2 Hz, and has one character.
class GraphVersions : public testing::Test {
 protected:
  GraphVersions() {
    venue.Spawn();
    venue.Tick();
  }

  std::shared_ptr<GraphFolder> Load() {
    Edit();
    return GraphFolder::Load(files.path()).value();
  }

  // Writes a new version of the graph and its rig, with other names in both.
  void Edit() {
    ++edits;
    files.Write("puppet.rig.json", fmt::format(R"({{"model": "puppet.glb", "sockets": {{"s{0}": {{"joint": "hand"}}}},
        "hitboxes": {{"chest": {{"joint": "spine", "radius": 0.2}}}},
        "clips": {{"A": {{"tracks": [{{"events": [{{"time": 0.25, "cue": "beat{0}"}}]}}]}}}}}}{1})",
                                               edits, std::string(edits, ' ')));
    files.AddGraph(
        "main",
        fmt::format(R"("pose": {{"machine": {{"initial": "s{0}", "states": {{"s{0}": {{"pose": "A"}}}}}}}})", edits));
  }

  void Reload() {
    versions.push_back(folder->catalog()->Find("main").value()->weak_from_this());
    Edit();
    Diagnostics diagnostics;
    ASSERT_TRUE(folder->Reload(diagnostics)) << diagnostics.status();
    ASSERT_THAT(venue.world.Reload(folder->catalog()), IsOk());
  }

  size_t OldVersionsAlive() const {
    return std::ranges::count_if(versions, [](const auto& version) { return !version.expired(); });
  }

  size_t edits = 0;
  const PuppetFolder files{R"("pose": "A")"};
  const std::shared_ptr<GraphFolder> folder = Load();
  StreamedWorld venue{NewWorld(folder->catalog(), {.tick_rate = 2, .history_seconds = 10}, {.physics = MakePhysics()})};
  std::vector<std::weak_ptr<const graph::Program>> versions;
};

TEST_F(GraphVersions, ThoseThatNoTickHasRunGoAtOnce) {
  for (int i = 0; i < 5; ++i) Reload();
  EXPECT_EQ(OldVersionsAlive(), 1);
}

TEST_F(GraphVersions, OneStaysForAsLongAsTheHistoryHasIt) {
  venue.world.Report();
  Reload();
  venue.Tick(20);
  EXPECT_EQ(OldVersionsAlive(), 1);
  EXPECT_THAT(venue.world.Locate({.character = 1, .when = SecondsAgo{10}, .sockets = {"s1"}}), IsOk());
  venue.Tick(8);
  EXPECT_EQ(OldVersionsAlive(), 0);
  const std::vector<StateChange>& changes = venue.world.Report().state_changes;
  ASSERT_THAT(changes, SizeIs(1));
  EXPECT_EQ(changes[0].from + '>' + changes[0].to, "s1>s2");
}

TEST_F(GraphVersions, TheyGoThoughTheWorldKeepsRollingBack) {
  SavedWorld saved;
  ASSERT_THAT(venue.world.Save(saved), IsOk());
  for (int round = 0; round < 30; ++round) {
    Reload();
    ASSERT_THAT(venue.world.Restore(saved), IsOk());
    // The first round gets furthest, so its last ticks are never run again.
    for (int tick = 0; tick < (round == 0 ? 12 : 6); ++tick) venue.world.Step();
  }

  // The save holds one version and the first round's ticks another, and the last round's may not have been released
  // yet.
  EXPECT_LE(OldVersionsAlive(), 4);
  std::set<std::string> retracted;
  for (int tick = 0; tick < 6; ++tick) {
    venue.world.Step();
    for (const Event& event : venue.world.Report().retracted) retracted.insert(event.name);
  }
  EXPECT_THAT(retracted, ElementsAre("beat2"));
}

TEST_F(GraphVersions, ASaveOrASnapshotKeepsItsOwn) {
  SavedWorld saved;
  ASSERT_THAT(venue.world.Save(saved), IsOk());
  const uint64_t saved_hash = venue.world.Hash();
  Reload();
  venue.Tick();
  const std::string snapshot = venue.world.SaveSnapshot().value();
  const uint64_t snapshot_hash = venue.world.Hash();
  for (int i = 0; i < 3; ++i) {
    Reload();
    venue.Tick(30);
  }
  EXPECT_EQ(OldVersionsAlive(), 2);

  ASSERT_THAT(venue.world.LoadSnapshot(snapshot), IsOk());
  EXPECT_EQ(venue.world.Hash(), snapshot_hash);
  ASSERT_THAT(venue.world.Restore(saved), IsOk());
  saved = {};
  EXPECT_EQ(venue.world.Hash(), saved_hash);
  venue.Tick(4);
  EXPECT_THAT(venue.world.Locate({.character = 1, .when = SecondsAgo{2}, .sockets = {"s1"}}), IsOk());
}

TEST_F(GraphVersions, StreamsNameEachRightlyAndKeepNoneForLong) {
  std::vector<TestSubscriber*> watchers;
  for (const Encoding encoding : {Encoding::kPoses, Encoding::kRecipes})
    watchers.push_back(&venue.Join({.encoding = encoding}));
  TestSubscriber& slow = venue.Join({});
  slow.acknowledges = false;
  for (int round = 0; round < 60; ++round) {
    Reload();
    venue.Tick(4);
    for (TestSubscriber* watcher : watchers) {
      EXPECT_EQ(watcher->events().back().name, fmt::format("beat{}", edits));
      const Frame frame = watcher->TakeLast();
      EXPECT_EQ(frame.characters.at(0)->facts->states.at(0).state, fmt::format("s{}", edits));
      EXPECT_EQ(frame.characters.at(0)->rig->sockets.at(0).name, fmt::format("s{}", edits));
    }
    // The slow subscriber's events of the last 28 s belong to versions that the world itself has released.
    if (round % 14 != 13) continue;
    venue.broadcast.Acknowledge(slow, slow.sent_tick());
    EXPECT_EQ(slow.last().missed, std::nullopt);
    EXPECT_EQ(slow.last().events.back().name, fmt::format("beat{}", edits));
  }
  // A version lasts 2 s, and is kept for 12 s by the world and 30 s more by its streams.
  EXPECT_LE(OldVersionsAlive(), 23);
}

TEST_F(GraphVersions, ARagdollGoesOnWithoutTheVersionThatItFellIn) {
  venue.Send(1, StartRagdoll{});
  venue.Tick();
  Reload();
  venue.Tick(30);
  EXPECT_EQ(OldVersionsAlive(), 0);
  venue.Send(1, StartRagdoll{{0, 0, 50}});
  venue.Tick(2);
  EXPECT_TRUE(venue.world.GetCharacter(1).value().is_limp);
}

}  // namespace
}  // namespace posecast::test
