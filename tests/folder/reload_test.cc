// Reloading a folder's files while a world runs.
#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/folder/edition_store.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/world/replay.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

std::string Guard(const std::string& more_states, const std::string& more_parameters = "") {
  return fmt::format(R"("parameters": {{{}"go": {{"type": "bool"}}, "x": {{"type": "float"}}}},
      "pose": {{"machine": {{"initial": "idle", "states": {{"idle": {{"pose": "A"}}, {}}},
                             "transitions": [{{"from": "idle", "to": "busy", "when": "go"}}]}}}})",
                     more_parameters, more_states);
}

class Reloading : public testing::Test {
 protected:
  std::shared_ptr<GraphFolder> Load() const {
    Diagnostics diagnostics;
    return GraphFolder::Load(files.path(), diagnostics);
  }

  // Reloads the folder and the world. Returns the graphs that have changed, or else the errors.
  std::vector<std::string> Reload(World& world) const {
    Diagnostics diagnostics;
    const auto changes = folder->Reload(diagnostics);
    EXPECT_THAT(world.Reload(folder->catalog()), IsOk());
    return changes ? changes->graphs : diagnostics.lines();
  }

  const PuppetFolder files{Guard(R"("busy": {"pose": "B", "on_enter": "start", "tags": "working"})")};
  std::shared_ptr<GraphFolder> folder = Load();
  TestCharacter actor{folder->catalog(), {"main"}, 10};
};

TEST_F(Reloading, ACharacterKeepsItsParametersAndItsStateByName) {
  actor.Set("go", true).Set("x", 0.25).Step(6).TakeEvents();
  files.AddGraph("main", Guard(R"("a": {"pose": "C"}, "busy": {"on_enter": "start", "tags": "working",
      "pose": {"blend": {"by": "x + boost", "from": "B", "to": "D", "sync": false}}})",
                               R"("boost": {"type": "float"}, )"));
  EXPECT_THAT(Reload(actor.world()), ElementsAre("main"));
  // The new pose has faded in after two ticks.
  actor.Set("boost", 0.125).Step(2);
  EXPECT_EQ(actor.State(), "busy");
  EXPECT_NEAR(actor.Weight('D'), 0.375, kPoseTolerance);
  EXPECT_NEAR(actor.Time('B'), 0.7, kPoseTolerance);
  EXPECT_NEAR(actor.Get().machines.at(0).seconds, 0.7, kPoseTolerance);
  EXPECT_EQ(actor.TakeEvents(), "");
}

TEST_F(Reloading, LoopsThatArePlayedAndLayersKeepTheirTimes) {
  const std::string pose =
      R"("pose": {"layers": {"layers": [{"weight": 0.5, "pose": {"clip": {"name": "D", "reverse": true}}}],
      "base": {"machine": {"initial": "idle", "states": {"idle": {"pose": "A"}}}}}})";
  files.AddGraph("main", pose);
  Reload(actor.world());
  TestCharacter twin(Load()->catalog(), {"main"}, 10);
  TestCharacter changed(folder->catalog(), {"main"}, 10);
  changed.Step(13);
  files.AddGraph("main", R"("parameters": {"x": {"type": "float"}}, )" + pose);
  ASSERT_THAT(Reload(changed.world()), ElementsAre("main"));
  changed.Step();
  twin.Step(14);
  EXPECT_NEAR(changed.Get().machines.at(0).progress, twin.Get().machines.at(0).progress, kPoseTolerance);
  EXPECT_GT(changed.Get().machines.at(0).progress, 1);
  EXPECT_NEAR(changed.Time('D'), twin.Time('D'), kPoseTolerance);
}

TEST_F(Reloading, OneWhoseStateHasGoneStartsAgain) {
  actor.Set("go", true).Step(2);
  files.AddGraph("main", R"("pose": {"machine": {"initial": "new", "states": {"new": {"pose": "C"}}}})");
  Reload(actor.world());
  EXPECT_EQ(actor.Step().State(), "new");
}

TEST_F(Reloading, ABrokenEditChangesNothingAndNorDoesAComment) {
  actor.Set("go", true).Step(2).TakeEvents();
  const uint64_t edition = folder->catalog()->edition();
  EXPECT_EQ(folder->LookForChanges(), std::nullopt);
  files.AddGraph("main", R"("pose": "Bnd")");
  EXPECT_NE(folder->LookForChanges(), std::nullopt);
  EXPECT_THAT(Reload(actor.world()), ElementsAre(HasSubstr("did you mean 'Bend'")));
  EXPECT_EQ(folder->LookForChanges(), std::nullopt);

  files.AddGraph("main", "// Mended.\n" + Guard(R"("busy": {"pose": "B", "on_enter": "start", "tags": "working"})"));
  EXPECT_THAT(Reload(actor.world()), IsEmpty());
  EXPECT_EQ(folder->catalog()->edition(), edition);
  EXPECT_EQ(actor.Step().TakeEvents(), "");
}

TEST_F(Reloading, ARigsChangeReachesAttachedAndAddedGraphsAndPlainClips) {
  files.AddGraph("holder", R"("pose": {"slot": {"name": "held"}})");
  Reload(actor.world());
  ASSERT_THAT(
      folder->Add(
          "added",
          R"({"rig": "puppet.rig.json", "pose": {"machine": {"initial": "s", "states": {"s": {"pose": "B"}}}}})"),
      IsOk());
  TestCharacter holder(folder->catalog(), {"holder"}, 10);
  TestCharacter player(folder->catalog(), {.rig = "puppet"}, 10);
  holder.Send(Attach{"held", "added"}).Step(3);
  player.Send(ControlClip{"B"}).Step(3);

  files.Write("puppet.rig.json",
              R"({"model": "puppet.glb", "clips": {"B": {"tracks": [{"events": [{"time": 0.45, "cue": "new"}]}]}}})");
  EXPECT_THAT(Reload(holder.world()), ElementsAre("added", "holder", "main"));
  ASSERT_THAT(player.world().Reload(folder->catalog()), IsOk());
  for (TestCharacter* each : {&holder, &player}) {
    EXPECT_EQ(each->Step(3).TakeEvents(), "5:new");
    EXPECT_NEAR(each->Time('B'), 0.6, kPoseTolerance);
  }
}

TEST_F(Reloading, ARollbackToBeforeItEndsUpOnTheNewGraphToo) {
  SavedWorld saved;
  ASSERT_THAT(actor.Set("go", true).Step(2).world().Save(saved), IsOk());
  const std::string snapshot = actor.world().SaveSnapshot().value();
  files.AddGraph("main", Guard(R"("busy": {"pose": "D"})"));
  Reload(actor.world());
  ASSERT_THAT(actor.Step().world().Restore(saved), IsOk());
  EXPECT_NEAR(actor.Step(2).Weight('D'), 1, kPoseTolerance);
  ASSERT_THAT(actor.world().LoadSnapshot(snapshot), IsOk());
  EXPECT_NEAR(actor.Step(2).Weight('D'), 1, kPoseTolerance);
  EXPECT_THAT(actor.world().Reload(Load()->catalog()), Fails(kInvalidArgument, "its own catalog"));
}

TEST_F(Reloading, GoingBackToAnEarlierVersionTakesNoNewProgram) {
  const graph::Program* first = folder->catalog()->Find("main").value();
  const std::string text = ReadWhole(files.path() / "main.graph.json").value();
  files.AddGraph("main", R"("pose": "A")");
  Reload(actor.world());
  files.Write("main.graph.json", text);
  Reload(actor.world());
  EXPECT_EQ(folder->catalog()->Find("main").value(), first);
}

TEST_F(Reloading, SubscribersFollowAChangeOfSkeleton) {
  for (const Encoding encoding : {Encoding::kPoses, Encoding::kRecipes}) {
    StreamedWorld venue(folder->catalog(), {.tick_rate = 10});
    venue.Spawn();
    TestSubscriber& watcher = venue.Join({.encoding = encoding});
    venue.Tick(2);
    const double scale = encoding == Encoding::kPoses ? 2 : 3;
    files.Write("puppet.rig.json", fmt::format(R"({{"model": "puppet.glb", "scale": {}.0{}}})", scale,
                                               std::string(static_cast<size_t>(scale), '0')));
    Reload(venue.world);
    venue.Tick();
    const CharacterFrame& seen = *watcher.last().characters.at(0);
    EXPECT_THAT(seen.pose.at(seen.rig->skeleton.Find("a").value_or(0)).translation,
                IsWithin(0.003, scale * glm::dvec3(0.2, 1, 0)));
    EXPECT_THAT(watcher.closed, IsOk());
  }
}

TEST_F(Reloading, ALogRunsAgainFromThePacksOfItsEditions) {
  const TempFolder logs;
  ASSERT_THAT(folder->editions().KeepPacksIn(logs.path()), IsOk());
  ASSERT_THAT(actor.world().Record(logs.path() / "w.log"), IsOk());
  actor.Set("go", true).Step(2);
  files.AddGraph("main", Guard(R"("busy": {"pose": "Travel"})"));
  Reload(actor.world());
  actor.Step(2);
  files.AddGraph("main", R"("pose": "C")");

  const std::shared_ptr<GraphFolder> later = Load();
  const std::string log = ReadWhole(logs.path() / "w.log").value();
  EXPECT_THAT(Replay::Open(log, later->catalog(), {}), Fails(kFailedPrecondition, "'main' has changed"));
  later->editions().FindPacksIn(logs.path());
  const std::unique_ptr<Replay> replay = Replay::Open(log, later->catalog(), {}).value();
  while (replay->Step().value()) {
  }
  EXPECT_EQ(replay->difference(), std::nullopt);
  EXPECT_EQ(replay->world().Hash(), actor.world().Hash());
}

}  // namespace
}  // namespace posecast::test
