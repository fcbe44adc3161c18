// End-to-end tests of a server with a state folder that is killed, stopped, or left without room on its disk.
#include <sys/resource.h>

#include <csignal>
#include <future>

#include "support/eventually.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

class Restarts : public testing::Test {
 protected:
  Restarts() { Start(); }

  void Start(const std::string& flag = "--checkpoint-seconds=0.2") {
    server = std::make_unique<Process>(std::vector<std::string>{"posecast", "serve", folder.path(), "--listen", address,
                                                                "--http", http, "--state", state.path(), flag});
    server->WaitForLine("listening on ");
  }

  void Kill() {
    server->Signal(SIGKILL);
    ASSERT_EQ(server->Wait(), 128 + SIGKILL);
  }

  // Limits the size of the files that the server can write. A limit of 0 stands in for a full disk.
  void LimitFilesTo(rlim_t bytes) const {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server->id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  const BeatFolder folder;
  const TempFolder state;
  const std::string address = FreeAddress();
  const std::string http = FreeAddress();
  std::unique_ptr<Process> server;
};

TEST_F(Restarts, AKilledServerLosesNothingThatAnyoneWasTold) {
  BeatWatcher world(address, "arena");
  const std::string added = R"({"rig": "puppet.rig.json", "pose": "A"})";
  ASSERT_THAT(world.control.AddGraph("added", added), IsOk());
  for (int32_t round = 1; round <= 4; ++round) {
    world.WaitForBeats(1 + round % 2);
    const CharacterId spawned = world.control.Spawn("arena", {"added"}).value();
    ASSERT_THAT(world.control.Send("arena", 1, {SetParameter{"count", round}}), IsOk());
    Kill();
    Start();
    ASSERT_TRUE(Eventually([&] { return world.control.GetCharacter("arena", spawned).ok(); }));
    EXPECT_TRUE(Eventually(
        [&] { return world.control.GetCharacter("arena", 1).value().parameters.at(0).value == Value(round); }));
    world.WaitForBeats(2);
  }
  world.ExpectEveryEventOnce();
  EXPECT_GE(world.reconnections(), 1);
}

TEST_F(Restarts, AGameWithNoStreamWaitsOutARestart) {
  // The client retries for less than the 5 s after which gRPC would look at the connection by itself.
  const ControlClient control(address, {.retry_seconds = 4});
  ASSERT_THAT(control.CreateWorld("arena", {.stepped = true}), IsOk());
  for (uint64_t tick = 1; tick <= 3; ++tick) {
    Kill();
    auto stepped = std::async(std::launch::async, [&] { return control.Step("arena"); });
    Start();
    EXPECT_EQ(stepped.get().value(), tick);
  }
}

TEST_F(Restarts, SigtermFailsReadinessServesOnAndThenSaves) {
  Kill();
  Start("--drain-seconds=3");
  BeatWatcher world(address, "arena");
  EXPECT_EQ(HttpGet(http, "/readyz").status, 200);
  server->Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return HttpGet(http, "/readyz").status == 503; }));
  EXPECT_EQ(HttpGet(http, "/livez").status, 200);
  EXPECT_THAT(ControlClient(address).ListWorlds(), IsOk());
  EXPECT_EQ(server->Wait(), 0);
  Start();
  const uint64_t tick = std::stoull(server->WaitForLine("world arena is back at tick "));
  world.WaitForBeats(tick / BeatWatcher::kTicksABeat + 2);
  world.ExpectEveryEventOnce();
}

TEST_F(Restarts, AFullDiskIsReportedStopsNoTickAndIsGotOver) {
  BeatWatcher world(address, "arena");
  LimitFilesTo(0);
  EXPECT_THAT(server->WaitForLine("world arena runs on, but is not being saved: "), HasSubstr("too large"));
  EXPECT_EQ(MetricOf(http, "posecast_unsaved_worlds"), 1);
  EXPECT_THAT(Shell("posecast status " + address), HasSubstr("not being saved"));
  EXPECT_THAT(world.control.CreateWorld("late"), IsOk());
  world.WaitForBeats(4);

  LimitFilesTo(RLIM_INFINITY);
  ASSERT_TRUE(Eventually([&] { return MetricOf(http, "posecast_unsaved_worlds") == 0; }));
  world.WaitForBeats(1);
  Kill();
  Start();
  EXPECT_THAT(world.control.ListWorlds().value(), SizeIs(2));
  world.WaitForBeats(12);
  world.ExpectEveryEventOnce();
}

TEST_F(Restarts, APausedWorldIsSavedOnceTheDiskHasRoomWhateverItWaitsFor) {
  const ControlClient control(address, {.retry_seconds = 30});
  const std::array worlds = {"idle", "commanded", "held"};
  for (const char* world : worlds) ASSERT_THAT(control.CreateWorld(world, {.stepped = true}), IsOk());
  LimitFilesTo(0);
  for (const char* world : worlds) ASSERT_THAT(control.Step(world, {.spawns = {{"main"}}}), IsOk());
  ASSERT_THAT(control.Spawn("commanded", {"main"}), IsOk());
  ASSERT_THAT(control.Step("held", {.hold = true}), IsOk());
  EXPECT_EQ(MetricOf(http, "posecast_unsaved_worlds"), 3);

  LimitFilesTo(RLIM_INFINITY);
  ASSERT_TRUE(Eventually([&] { return MetricOf(http, "posecast_unsaved_worlds") == 0; }));
  Kill();
  Start();
  EXPECT_THAT(control.Step("idle", {}).value().report.movements, SizeIs(1));
  EXPECT_THAT(control.Step("commanded", {}).value().report.movements, SizeIs(2));
  EXPECT_THAT(control.FinishStep("held", {}), IsOk());
  EXPECT_THAT(server->err(), Not(HasSubstr("as a new one")));
}

TEST_F(Restarts, AServerThatEndsWithAnUnsavedWorldSaysSo) {
  const ControlClient control(address);
  ASSERT_THAT(control.CreateWorld("arena", {.stepped = true}), IsOk());
  LimitFilesTo(0);
  ASSERT_THAT(control.Step("arena"), IsOk());
  server->Signal(SIGTERM);
  EXPECT_EQ(server->Wait(), 1);
  EXPECT_THAT(server->err(), HasSubstr("could not be saved: arena"));
}

TEST_F(Restarts, AGraphThatCannotBeSavedIsNotAdded) {
  const ControlClient control(address);
  const size_t graphs = control.ListGraphs().value().size();
  LimitFilesTo(0);
  EXPECT_THAT(control.AddGraph("added", R"({"rig": "puppet.rig.json", "pose": "A"})"),
              Fails(absl::StatusCode::kFailedPrecondition, "cannot write"));
  EXPECT_THAT(control.ListGraphs().value(), SizeIs(graphs));
  LimitFilesTo(RLIM_INFINITY);
  EXPECT_THAT(control.AddGraph("added", R"({"rig": "puppet.rig.json", "pose": "B"})"), IsOk());
}

}  // namespace
}  // namespace posecast::test
