// End-to-end tests of snapshots and `posecast replay`, and of the samples in which a game steps the world.
#include <csignal>

#include <fmt/core.h>

#include "harness/folders.h"
#include "harness/worlds.h"
#include "posecast/base/files.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/demo/character_assets.h"
#include "posecast/world/world.h"
#include "support/graphs/pinned.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

TEST(EndToEnd, APinnedRunGoesOnFromASnapshotInAnotherProcess) {
  const PinnedFolder folder;
  World world = NewWorld(folder.Load(), 30);
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  for (world.Step(); world.tick() < kPinnedTicks / 2; world.Step())
    ASSERT_THAT(world.Send(1, PinnedInput(world.tick() + 1)), IsOk());
  ASSERT_THAT(WriteAtomically(folder.path() / "half", world.SaveSnapshot().value()), IsOk());

  Process server({"posecast", "serve", folder.path(), "--port", "0"});
  const ControlClient control(server.WaitForLine("listening on "));
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.LoadSnapshot("w", ReadWhole(folder.path() / "half").value()), IsOk());
  EXPECT_EQ(control.Hash("w", 1).value().hash, kPinnedHalfWay);
  for (uint64_t tick = kPinnedTicks / 2 + 1; tick <= kPinnedTicks; ++tick)
    ASSERT_THAT(control.Step("w", {.commands = {{1, PinnedInput(tick)}}}), IsOk());
  EXPECT_EQ(control.Hash("w", 1).value().hash, kPinnedAtEnd);
}

TEST(EndToEnd, TheLogOfAKilledServerIsReplayedSoughtAndServed) {
  const PuppetFolder folder(R"("pose": "A")");
  Process server({"posecast", "serve", folder.path(), "--port", "0", "--record", folder.path() / "logs"});
  const ControlClient control(server.WaitForLine("listening on "));
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  ASSERT_THAT(control.AddGraph("late", R"({"rig": "puppet.rig.json", "pose": "B"})"), IsOk());
  ASSERT_THAT(control.Spawn("w", {"late"}), IsOk());
  for (int tick = 0; tick < 20; ++tick) ASSERT_THAT(control.Step("w"), IsOk());
  const uint64_t hash = control.Hash("w").value().hash;
  server.Signal(SIGKILL);
  const std::string log = folder.path() / "logs/w.1.log";

  Process whole({"posecast", "replay", folder.path(), log, "--save", folder.path() / "end"});
  EXPECT_EQ(whole.Wait(), 0) << whole.err();
  EXPECT_THAT(whole.out(), HasSubstr(fmt::format("to tick 20, which has 1 characters and the hash {:016x}", hash)));
  EXPECT_THAT(ReadWhole(folder.path() / "end").value(), testing::StartsWith("posecast snapshot 2\n"));

  Process served({"posecast", "replay", folder.path(), log, "--serve", "0", "--seek", "15", "--until", "18"});
  Stream stream = Subscribe(served.WaitForLine("world 'replay' on "), {"replay"}).value();
  EXPECT_EQ(stream.WaitForTick(18).value()->moment().to_tick, 18);
  EXPECT_LE(stream.statistics().frames, 4);
  served.Signal(SIGINT);
  EXPECT_EQ(served.Wait(), 0);
}

TEST(EndToEnd, AReplayOfAnOldLogSaysThatRulesHaveBeenCorrected) {
  const std::string kept = SourceFolder() / "tests/formats/1-corrected/";
  Process replay({"posecast", "replay", kept + "project", kept + "chain.log"});
  EXPECT_EQ(replay.Wait(), 0) << replay.err();
  EXPECT_THAT(replay.out(), testing::ContainsRegex("rules have been corrected.*from tick 4 on"));
}

TEST(EndToEnd, AReplayOnOtherAssetsFailsThoughNoHashDiffers) {
  const PuppetFolder folder(R"("pose": "A")", R"("hitboxes": {"skull": {"joint": "head", "radius": 0.1}})");
  World world = NewWorld(folder.Load(), 10);
  ASSERT_THAT(world.Record(folder.path() / "log"), IsOk());
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  for (int tick = 0; tick < 10; ++tick) world.Step();
  folder.Write("puppet.rig.json",
               R"({"model": "puppet.glb", "hitboxes": {"skull": {"joint": "head", "radius": 0.2}}})");
  Process replay({"posecast", "replay", folder.path(), folder.path() / "log"});
  EXPECT_EQ(replay.Wait(), 1);
  EXPECT_THAT(replay.err(), testing::ContainsRegex("not known to be the log's.*[0-9a-f]{16}\\.pack"));
  EXPECT_THAT(replay.out(), Not(HasSubstr("matches")));
}

TEST(EndToEnd, AReplayNamesTheTickFromWhichAChangedGraphRan) {
  const auto graph = [](int ticks) {
    return fmt::format(
        R"("pose": {{"machine": {{"initial": "a", "states": {{"a": {{"pose": "A"}}, "b": {{"pose": "B"}}}},
      "transitions": [{{"from": "a", "to": "b", "exit_time": 0.{}}}]}}}})",
        ticks);
  };
  const PuppetFolder folder(graph(5));
  World world = NewWorld(folder.Load(), 10);
  ASSERT_THAT(world.Record(folder.path() / "log"), IsOk());
  ASSERT_THAT(world.Spawn({"main"}), IsOk());
  for (int tick = 0; tick < 10; ++tick) world.Step();
  folder.AddGraph("main", graph(3));
  Process replay({"posecast", "replay", folder.path(), folder.path() / "log"});
  EXPECT_EQ(replay.Wait(), 1);
  EXPECT_THAT(replay.err(), HasSubstr("from tick 1 on, this ran on assets that are not known"));
}

TEST(EndToEnd, TheAuthoritySamplesRun) {
  Process server({"posecast", "serve", demo::MannequinFolder(), "--port", "0"});
  const std::string address = server.WaitForLine("listening on ");
  Process duel_server({"posecast", "serve", BuildFolder() / "samples/duel_assets", "--port", "0"});
  Process duel({"duel", duel_server.WaitForLine("listening on "), "100"});

  Process local({"in_process", demo::MannequinFolder()});
  EXPECT_EQ(local.Wait(), 0);
  EXPECT_THAT(local.out(), testing::AllOf(HasSubstr("invulnerable begin"), HasSubstr("The shot hits its")));

  Process predicting({"predicting_client", address});
  EXPECT_EQ(predicting.Wait(), 0) << predicting.err();
  // The roll shows before the server has heard of it. The hit shows only afterwards, once, and is a correction.
  const std::string& story = predicting.out();
  EXPECT_LT(story.find("shows the state 'roll'"), story.find("Server: gets the input")) << story;
  EXPECT_THAT(story, testing::ContainsRegex("deals a hit.*ouch!.*Corrections: [1-9].*agree in every bit"));
  EXPECT_EQ(story.find("ouch!"), story.rfind("ouch!")) << story;

  for (const char* line : {"plays vault", "is shot in the", "is cut in the", "plays chop"}) duel.WaitForLine(line);
}

}  // namespace
}  // namespace posecast::test
