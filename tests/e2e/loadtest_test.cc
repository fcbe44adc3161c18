// End-to-end tests of `posecast loadtest` and `posecast compare`.
#include <csignal>

#include <nlohmann/json.hpp>

#include "posecast/base/files.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

// The parameter is the transport.
class LoadTestOver : public testing::TestWithParam<std::string> {};

TEST_P(LoadTestOver, RunsAScenarioOnItsOwnServerAndChecksWhatClientsGet) {
  const TempFolder folder;
  const std::string scenario = folder.Write("rough.json", R"({
      "characters": 30, "subscribers": 4, "visible": 10, "tick_rate": 15, "warm_up": 0.5, "seconds": 3,
      "churn": 5, "disconnects": 2, "slow_readers": 0.25, "html": "report.html",
      "threshold": ["checked_events>0", "checked_poses>0", "pose_error.max<20mm", "reconnect_time.max>0"],
      "transport": ")" + GetParam() + "\"}");
  for (const std::string via : {"poses", "recipes"}) {
    Process load({"posecast", "loadtest", scenario, "--via", via, "--report", folder.path() / (via + ".json")});
    ASSERT_EQ(load.Wait(), 0) << load.out() << load.err();
    const auto report = nlohmann::json::parse(ReadWhole(folder.path() / (via + ".json")).value());
    EXPECT_THAT(report["timeline"], SizeIs(3));
    EXPECT_EQ(report["scenario"]["transport"], GetParam());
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

TEST_P(LoadTestOver, MisbehavingViewersAreRefusedAndCostTheOthersNoEvent) {
  Process load({"posecast", "loadtest", "--characters=30", "--subscribers=2", "--tick-rate=10", "--warm-up=0",
                "--seconds=3", "--misbehaving=9", "--threshold=checked_events>0", "--transport", GetParam()});
  EXPECT_EQ(load.Wait(), 0) << load.out() << load.err();
  EXPECT_THAT(load.out(),
              testing::ContainsRegex("misbehaving viewers made [0-9]+ calls, of which [1-9][0-9]* were refused"));

  Process keyless({"posecast", "loadtest", "--target=127.0.0.1:1", "--misbehaving=1"});
  EXPECT_EQ(keyless.Wait(), 2);
  EXPECT_THAT(keyless.err(), HasSubstr("--token-key"));
}

TEST(LoadTest, SaysHowOftenItsClientsFellBackFromUdp) {
  const BeatFolder folder;
  const auto run = [](const std::vector<std::string>& more) {
    std::vector<std::string> command = {
        "posecast",        "loadtest",    "--transport=udp", "--characters=5",
        "--subscribers=2", "--warm-up=1", "--seconds=2",     "--threshold=udp_fallbacks<50%"};
    command.insert(command.end(), more.begin(), more.end());
    return Process(command).Wait();
  };
  EXPECT_EQ(run({}), 0);
  Process without_udp({"posecast", "serve", folder.path(), "--port=0"});
  EXPECT_EQ(run({"--target", without_udp.WaitForLine("listening on ")}), 1);
}

INSTANTIATE_TEST_SUITE_P(Transport, LoadTestOver, testing::Values("grpc", "websocket", "udp"));

TEST(LoadTest, MisbehavingViewersMeetTheLimitsOfATargetsWebSockets) {
  const TestCredentials keys;
  const std::string secret = keys.path() / "token.secret";
  const BeatFolder folder;
  Process server(
      {"posecast", "serve", folder.path(), "--port=0", "--websocket=127.0.0.1:0", "--http=0", "--token-key", secret});
  const Process load({"posecast", "loadtest", "--target", server.WaitForLine("listening on "), "--transport=websocket",
                      "--websocket", server.WaitForLine("WebSockets on ws://"), "--token-key", secret, "--characters=5",
                      "--subscribers=1", "--warm-up=0", "--seconds=600", "--misbehaving=9"});

  const std::string http = server.WaitForLine("on http://");
  for (const std::string limit : {"request_size", "call_rate"})
    EXPECT_TRUE(Eventually([&] { return MetricOf(http, "posecast_refusals_total{limit=\"" + limit + "\"}") > 0; }))
        << limit;
  // Over gRPC they would have called Download, which a WebSocket cannot.
  EXPECT_THAT(HttpGet(http, "/metrics").body, Not(testing::ContainsRegex("method=\"Download\"} [1-9]")));
}

TEST(LoadTest, SubscribersResumeOverSecureWebSocketsWhenTheTargetRestarts) {
  const TestCredentials keys;
  const BeatFolder folder;
  const TempFolder state;
  const std::string address = FreeAddress();
  const std::string websocket = FreeAddress();
  const std::vector<std::string> serve = {"posecast",
                                          "serve",
                                          folder.path(),
                                          "--listen",
                                          address,
                                          "--websocket",
                                          websocket,
                                          "--state",
                                          state.path(),
                                          "--tls-cert=server.crt",
                                          "--tls-key=server.key",
                                          "--token-key=token.secret"};
  Process first(serve, keys.path());
  first.WaitForLine("listening on ");
  Process load({"posecast", "loadtest", "--target", address, "--transport=websocket", "--websocket", websocket,
                "--ca=ca.crt", "--token-key=token.secret", "--via=recipes", "--characters=5", "--subscribers=2",
                "--warm-up=0", "--seconds=6", "--json", "--threshold=checked_events>0", "--threshold=checked_poses>0"},
               keys.path());
  load.WaitForLine("  1 s ");
  first.Signal(SIGKILL);
  first.Wait();
  const Process second(serve, keys.path());
  ASSERT_EQ(load.Wait(), 0) << load.out() << load.err();
  const auto last_second = nlohmann::json::parse(load.out()).at("timeline").back();
  EXPECT_GT(last_second.at("checked_events"), 0) << last_second;
}

TEST(LoadTest, SaysWhatIsWrongWithAWebSocketAddress) {
  const BeatFolder folder;
  Process server({"posecast", "serve", folder.path(), "--port=0"});
  const std::string address = server.WaitForLine("listening on ");
  const auto run = [](const std::string& flags) {
    return Shell("posecast loadtest --characters=5 " + flags + "; echo $?");
  };
  EXPECT_THAT(run("--transport=websocket --target=" + address), testing::EndsWith("give --websocket HOST:PORT\n2\n"));
  EXPECT_THAT(run("--target=" + address + " --websocket=" + address),
              testing::EndsWith("needs --transport websocket\n2\n"));
  EXPECT_THAT(run("--transport=websocket --websocket=" + address), testing::ContainsRegex("is for a --target.*\n2\n"));
  EXPECT_THAT(run("--transport=websocket --target=" + address + " --websocket=" + address),
              testing::ContainsRegex("is that its WebSocket port.*\n1\n"));
  EXPECT_THAT(ControlClient(address).ListWorlds().value(), IsEmpty());
}

TEST(LoadTest, ReachesItsOwnServerWhateverTheEnvironmentsProxy) {
  EXPECT_THAT(Shell("env -u no_proxy -u NO_PROXY http_proxy=http://" + FreeAddress() +
                    " posecast loadtest --characters=5 --subscribers=1 --warm-up=0 --seconds=1"),
              testing::ContainsRegex("met +errors"));
}

}  // namespace
}  // namespace posecast::test
