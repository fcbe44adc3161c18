// End-to-end tests of `posecast loadtest` and `posecast compare`.
#include <csignal>

#include <nlohmann/json.hpp>

#include "posecast/base/files.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"

namespace posecast::test {
namespace {

TEST(LoadTest, RunsAScenarioOnItsOwnServerAndChecksWhatClientsGet) {
  const TempFolder folder;
  const std::string scenario = folder.Write("rough.json", R"({
      "characters": 30, "subscribers": 4, "visible": 10, "tick_rate": 15, "warm_up": 0.5, "seconds": 3,
      "churn": 5, "disconnects": 2, "slow_readers": 0.25, "html": "report.html",
      "threshold": ["checked_events>0", "checked_poses>0", "pose_error.max<20mm", "reconnect_time.max>0"]})");
  for (const std::string via : {"poses", "recipes"}) {
    Process load({"posecast", "loadtest", scenario, "--via", via, "--report", folder.path() / (via + ".json")});
    ASSERT_EQ(load.Wait(), 0) << load.out() << load.err();
    const auto report = nlohmann::json::parse(ReadWhole(folder.path() / (via + ".json")).value());
    EXPECT_THAT(report["timeline"], SizeIs(3));
    for (const std::string figure : {"tick_time", "frame_age", "frame_gap", "command_delay", "hit_time", "client_bytes",
                                     "server_cpu", "server_memory"}) {
      EXPECT_GT(report["metrics"][figure + ".max"], 0) << figure;
      EXPECT_THAT(load.out(), HasSubstr(figure));
    }
  }
  EXPECT_THAT(ReadWhole(folder.path() / "report.html").value(),
              testing::AllOf(HasSubstr("<svg"), Not(testing::ContainsRegex("src=|href=\"[^#d]|url\\("))));
  EXPECT_THAT(Shell("posecast compare poses.json recipes.json", folder.path()),
              testing::ContainsRegex("via +poses +recipes"));
}

TEST(LoadTest, ThresholdsSetTheExitStatus) {
  const BeatFolder folder;
  Process unmet({"posecast", "loadtest", "--graph", folder.path() / "main.graph.json", "--characters=5",
                 "--subscribers=1", "--warm-up=0", "--seconds=1", "--threshold=client_bytes.max<1B",
                 "--server-flag=--log-level=error"});
  EXPECT_EQ(unmet.Wait(), 1);
  EXPECT_THAT(unmet.out(), testing::ContainsRegex("FAILED +client_bytes.max<1B"));
  Process unknown({"posecast", "loadtest", "--threshold=latency.p99<1s"});
  EXPECT_EQ(unknown.Wait(), 2);
  EXPECT_THAT(unknown.err(), HasSubstr("there is no metric 'latency'"));
}

TEST(LoadTest, AServerThatHangsUntilTheEndFails) {
  const BeatFolder folder;
  Process server({"posecast", "serve", folder.path(), "--port=0"});
  Process load({"posecast", "loadtest", "--target", server.WaitForLine("listening on "), "--characters=5",
                "--subscribers=1", "--warm-up=0", "--seconds=3", "--threshold=frame_age.p90<200ms",
                "--threshold=call_time.p90<200ms", "--threshold=late_ticks<10%"});
  load.WaitForLine("  1 s ");
  server.Signal(SIGSTOP);
  load.WaitForLine("Finishing");
  server.Signal(SIGCONT);
  EXPECT_EQ(load.Wait(), 1);
  EXPECT_THAT(load.out(), testing::ContainsRegex("FAILED +frame_age.*FAILED +call_time.*FAILED +late_ticks"));
}

TEST(LoadTest, FindsATargetsCapacityAndLeavesNoWorldBehind) {
  const BeatFolder folder;
  Process server({"posecast", "serve", folder.path(), "--port=0", "--max-worlds=2"});
  const std::string address = server.WaitForLine("listening on ");
  Process search({"posecast", "loadtest", "--target", address, "--characters=5", "--subscribers=1", "--warm-up=0",
                  "--seconds=1", "--find-capacity", "--grow=worlds", "--threshold=errors<=0"});
  EXPECT_EQ(search.Wait(), 0) << search.err();
  EXPECT_THAT(search.out(), HasSubstr("The largest load that met the thresholds is 2 worlds"));

  Process stopped({"posecast", "loadtest", "--target", address, "--characters=5", "--subscribers=1", "--warm-up=0"});
  stopped.WaitForLine("age p99");
  stopped.Signal(SIGINT);
  EXPECT_EQ(stopped.Wait(), 1);
  EXPECT_THAT(stopped.out(), HasSubstr("stopped before its end"));
  EXPECT_THAT(ControlClient(address).ListWorlds().value(), IsEmpty());
}

TEST(LoadTest, MisbehavingViewersAreRefusedAndCostTheOthersNoEvent) {
  Process load({"posecast", "loadtest", "--characters=30", "--subscribers=2", "--tick-rate=10", "--warm-up=0",
                "--seconds=3", "--misbehaving=9", "--threshold=checked_events>0"});
  EXPECT_EQ(load.Wait(), 0) << load.out() << load.err();
  EXPECT_THAT(load.out(),
              testing::ContainsRegex("misbehaving viewers made [0-9]+ calls, of which [1-9][0-9]* were refused"));

  Process keyless({"posecast", "loadtest", "--target=127.0.0.1:1", "--misbehaving=1"});
  EXPECT_EQ(keyless.Wait(), 2);
  EXPECT_THAT(keyless.err(), HasSubstr("--token-key"));
}

TEST(LoadTest, ReachesItsOwnServerWhateverTheEnvironmentsProxy) {
  EXPECT_THAT(Shell("env -u no_proxy -u NO_PROXY http_proxy=http://" + FreeAddress() +
                    " posecast loadtest --characters=5 --subscribers=1 --warm-up=0 --seconds=1"),
              testing::ContainsRegex("met +errors"));
}

}  // namespace
}  // namespace posecast::test
