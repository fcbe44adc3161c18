// End-to-end tests of what an operator sees and sets: metrics, alerts, the log, `posecast status` and settings files.
#include <csignal>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "harness/folders.h"
#include "posecast/base/files.h"
#include "support/eventually.h"
#include "support/matchers.h"
#include "support/process.h"
#include "support/servers/beat_watcher.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

std::string DeployFolder() { return SourceFolder() / "deploy/"; }

std::vector<std::string> DashboardQueries() {
  const auto dashboard = nlohmann::json::parse(ReadWhole(DeployFolder() + "grafana/dashboard.json").value());
  std::vector<std::string> queries;
  for (const auto& panel : dashboard.at("panels")) {
    for (const auto& target : panel.at("targets"))
      queries.push_back(
          absl::StrReplaceAll(target.at("expr").get<std::string>(), {{"$instance", ".*"}, {"$__rate_interval", "1m"}}));
  }
  return queries;
}

TEST(Watching, PrometheusScrapesAllThatTheDashboardAndTheAlertsRead) {
  const BeatFolder folder;
  const std::string http = FreeAddress();
  Process server({"posecast", "serve", folder.path(), "--port=0", "--http", http});
  const BeatWatcher world(server.WaitForLine("listening on "), "arena");
  const std::string web = FreeAddress();
  const Process prometheus({"prometheus", "--web.listen-address", web, "--storage.tsdb.path", folder.path() / "data",
                            "--config.file",
                            folder.Write("prometheus.yml",
                                         "{global: {scrape_interval: 500ms}, scrape_configs: [{job_name: posecast, "
                                         "static_configs: [{targets: ['" +
                                             http + "']}]}]}")});
  const auto has = [&](const std::string& query) {
    const HttpResponse page = HttpGet(web, "/api/v1/query", {{"query", query}});
    return page.status == 200 && !nlohmann::json::parse(page.body).at("data").at("result").empty();
  };
  ASSERT_TRUE(Eventually([&] { return has("rate(posecast_tick_duration_seconds_count[1m]) > 0"); }));
  EXPECT_TRUE(has("posecast_worlds == 1 and posecast_characters == 1 and posecast_subscribers == 1"));

  ASSERT_THAT(DashboardQueries(), Not(IsEmpty()));
  for (const std::string& query : DashboardQueries()) EXPECT_TRUE(has(query)) << query;
  const std::vector<std::string> metrics = absl::StrSplit(
      Shell("grep -o 'posecast_[a-z_]*' prometheus/alerts.yml", DeployFolder()), '\n', absl::SkipEmpty());
  ASSERT_THAT(metrics, Not(IsEmpty()));
  for (const std::string& metric : metrics) EXPECT_TRUE(has(metric)) << metric;

  folder.Write("metrics", HttpGet(http, "/metrics").body);
  EXPECT_EQ(Shell("promtool check metrics < metrics", folder.path()), "");
}

TEST(Watching, PromtoolAcceptsTheRulesAndEachFiresWhenItShould) {
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"promtool", "check", "config", "prometheus.yml"},
        {"promtool", "test", "rules", "alerts_test.yml"}}) {
    Process promtool(command, DeployFolder() + "prometheus");
    EXPECT_EQ(promtool.Wait(), 0) << promtool.out() << promtool.err();
  }
}

TEST(Watching, SecretsAreNeverShownAndNamesStayText) {
  const BeatFolder folder;
  const TestCredentials keys;
  Process server({"posecast", "serve", folder.path(), "--port=0", "--http=0", "--token-key",
                  keys.path() / "token.secret", "--log-format=json", "--log-level=debug"});
  const std::string address = std::vector<std::string>(absl::StrSplit(server.WaitForLine("listening on "), '"')).at(0);
  const std::string http = std::vector<std::string>(absl::StrSplit(server.WaitForLine("on http://"), '"')).at(0);
  const std::string token = keys.Token(Grant::Everything());
  const ControlClient control(address, {{.token = token}});
  ASSERT_THAT(control.CreateWorld("arena", {.stepped = true}), IsOk());
  const std::string name = "ann\x1b[2J\n\"}";
  const Stream stream =
      Subscribe(address, {.world = "arena", .credentials = {keys.Token({Role::kViewer, {"*"}, name})}}).value();
  EXPECT_THAT(ControlClient(address, {{.token = token + "x"}}).ListWorlds(), Not(IsOk()));

  const std::string status = Shell("POSECAST_TOKEN=" + token + " posecast status " + address);
  EXPECT_THAT(status, testing::ContainsRegex("\narena +0 .*stepped\n.*\n'ann[^\n\x1b]+ +arena "));
  const auto json = nlohmann::json::parse(Shell("POSECAST_TOKEN=" + token + " posecast status --json " + address));
  EXPECT_EQ(json["worlds"][0]["subscribers"][0]["name"], name);
  EXPECT_THAT(HttpGet(http, "/metrics").body, Not(testing::ContainsRegex("arena|ann.\\[")));
  EXPECT_EQ(MetricOf(http, R"(posecast_calls_total{code="UNAUTHENTICATED",method="ListWorlds"})"), 1);

  ASSERT_THAT(control.ExportWorld("arena", name), IsOk());
  server.Signal(SIGTERM);
  ASSERT_EQ(server.Wait(), 0);
  EXPECT_THAT(server.err(), HasSubstr("is moving to 'ann"));
  for (const absl::string_view line : absl::StrSplit(server.err(), '\n', absl::SkipEmpty()))
    EXPECT_TRUE(nlohmann::json::parse(line.begin(), line.end()).contains("message"));
  EXPECT_THAT(server.err(), Not(HasSubstr(token.substr(token.rfind('.')))));
  EXPECT_THAT(server.err(), Not(HasSubstr(ReadWhole(keys.path() / "token.secret").value().substr(0, 32))));
}

TEST(Watching, AStrangersHandshakeIsNoLineOfTheLog) {
  const BeatFolder folder;
  const TestCredentials keys;
  Process server({"posecast", "serve", folder.path(), "--port=0", "--tls-cert=server.crt", "--tls-key=server.key"},
                 keys.path());
  EXPECT_THAT(Shell("posecast status " + server.WaitForLine("listening on ")), HasSubstr("does it take TLS?"));
  server.Signal(SIGTERM);
  ASSERT_EQ(server.Wait(), 0);
  EXPECT_THAT(server.err(), Not(HasSubstr("andshake")));
}

TEST(Settings, AFlagWinsOverTheEnvironmentAndThatOverAFile) {
  const BeatFolder folder;
  const std::string file = folder.Write("serve.json", "\xEF\xBB\xBF{\r\n// Beside this file.\r\n" + std::string(R"(
      "folder": ".", "port": 0, "http": "127.0.0.1:0", "max_worlds": 1, "max_characters": 1, "max_subscribers": 1e0})"));
  Process server({"/usr/bin/env", "POSECAST_MAX_WORLDS=2", "POSECAST_MAX_CHARACTERS=2", BuildFolder() / "bin/posecast",
                  "serve", "--config", file, "--max-worlds=3"});
  const std::string http = server.WaitForLine("on http://");
  EXPECT_EQ(MetricOf(http, "posecast_max_worlds"), 3);
  EXPECT_EQ(MetricOf(http, "posecast_max_characters"), 2);
  EXPECT_EQ(MetricOf(http, "posecast_max_subscribers"), 1);
}

TEST(Settings, AFilesMistakesAreNamedWithTheirLines) {
  const TempFolder folder;
  folder.Write("serve.json", "{\n\"max_world\": 1,\n\"max_batch\": 0,\n\"listen\": [\"a\", \"b\"]}");
  EXPECT_THAT(Shell("posecast serve . --config serve.json; echo $?", folder.path()),
              testing::ContainsRegex("serve.json:2:1: .*did you mean 'max_worlds'.*serve.json:3:14: .*from 1 to.*"
                                     "serve.json:4:11: .*not a list\n1\n"));
}

}  // namespace
}  // namespace posecast::test
