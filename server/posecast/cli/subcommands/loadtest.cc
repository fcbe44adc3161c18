// `posecast loadtest` and `posecast compare`: their flags and output. The test itself is in posecast/loadtest.
#include <unistd.h>

#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/open_files.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/loadtest/capacity.h"
#include "posecast/loadtest/run.h"

namespace posecast::cli {
namespace {

using loadtest::Growth;
using loadtest::Report;
using loadtest::Scenario;
using loadtest::Threshold;

// The flags of `posecast loadtest`. Most are parsed straight into `scenario`, and CompleteScenario converts the rest.
struct LoadSettings {
  std::string file;  // The JSON file of settings, if one was given.
  Scenario scenario;
  CredentialFlags credentials;
  std::string token_key;  // The path of the key that signs the subscribers' tokens.
  std::string via = "poses";
  std::string transport = "grpc";
  std::vector<std::string> ramp;
  std::vector<std::string> thresholds;
  bool finds_capacity = false;
  std::string growth = "both";  // What the search for capacity increases: a key of Growths().
  bool prints_json = false;
  std::string report;  // The path for the JSON report, or empty.
  std::string html;    // The path for the HTML report, or empty.
};

// Returns the choices of `--grow`, by name.
std::map<std::string, Growth> Growths() {
  return {{"both", Growth::kCharactersAndSubscribers},
          {"characters", Growth::kCharacters},
          {"subscribers", Growth::kSubscribers},
          {"worlds", Growth::kWorlds}};
}

// Checks that a report can be written to the file, so that a long test is not run for nothing. An empty name passes.
absl::Status CheckWritable(const std::string& file) {
  std::error_code error;
  if (file.empty() || (access(std::filesystem::absolute(file, error).parent_path().c_str(), W_OK) == 0 &&
                       !std::filesystem::is_directory(file, error)))
    return absl::OkStatus();
  return absl::InvalidArgumentError("cannot write " + file);
}

// Checks that the scenario has a WebSocket address if, and only if, it needs one.
absl::Status CheckWebSocketAddress(const Scenario& scenario) {
  const bool uses_websockets = scenario.transport == StreamTransport::kWebSocket;
  if (scenario.websocket.empty()) {
    if (!uses_websockets || scenario.target.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "--transport websocket needs the --target's WebSocket address: give --websocket HOST:PORT");
  }
  if (!uses_websockets) return absl::InvalidArgumentError("--websocket needs --transport websocket");
  if (!scenario.target.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("--websocket is for a --target; the test's own server opens a port by itself");
}

// Parses the string flags into `settings.scenario` and `thresholds`, and rejects flags that contradict each other.
absl::Status CompleteScenario(LoadSettings& settings, std::vector<Threshold>& thresholds) {
  Scenario& scenario = settings.scenario;
  if (settings.finds_capacity && settings.thresholds.empty()) {
    settings.thresholds = {"late_ticks<1%", "shed_ticks<1%"};
    if (scenario.subscribers > 0) settings.thresholds.emplace_back("frame_age.p99<100ms");
  }
  for (const std::string& text : settings.thresholds) {
    POSECAST_ASSIGN(thresholds.emplace_back(), Threshold::Parse(text));
  }
  POSECAST_ASSIGN(scenario.ramp, loadtest::Ramp::Parse(settings.ramp));
  POSECAST_ASSIGN(scenario.credentials, settings.credentials.Read());
  if (!settings.token_key.empty()) {
    POSECAST_ASSIGN(TokenKey key, TokenKey::Read(settings.token_key));
    scenario.token_key = std::make_shared<const TokenKey>(std::move(key));
  } else if (scenario.misbehaving > 0 && !scenario.target.empty()) {
    return absl::InvalidArgumentError("misbehaving viewers of a --target need its --token-key, to mint their tokens");
  }
  if (settings.finds_capacity &&
      scenario.ramp.ShareAt(scenario.seconds / 2) + scenario.ramp.ShareAt(scenario.seconds) < 2)
    return absl::InvalidArgumentError(
        "to find a capacity, the ramp must hold the whole load for the second half of --seconds");
  scenario.encoding = Encodings().at(settings.via);
  scenario.transport = StreamTransports().at(settings.transport);
  POSECAST_TRY(CheckWebSocketAddress(scenario));
  if (scenario.command_rate > scenario.tick_rate) scenario.command_rate = scenario.tick_rate;
  if (!scenario.target.empty() && !scenario.server_flags.empty())
    return absl::InvalidArgumentError("--server-flag is for the test's own server, and not a --target");
  POSECAST_TRY(CheckWritable(settings.report));
  return CheckWritable(settings.html);
}

// Runs the test, or the search for capacity, with its progress on standard error.
absl::StatusOr<Report> RunLoad(const LoadSettings& settings, const std::vector<Threshold>& thresholds) {
  AllowAllOpenFiles();
  const StopSignals stop;
  const loadtest::Console console{[](const std::string& text) { fmt::print(stderr, "{}", text); },
                                  [&](std::chrono::nanoseconds time) { return stop.Wait(time); }};
  const auto run = [&](const Scenario& scenario) { return loadtest::Run(scenario, thresholds, console); };
  if (!settings.finds_capacity) return run(settings.scenario);
  return FindCapacity(settings.scenario, Growths().at(settings.growth), run,
                      [](const loadtest::Trial& trial) { fmt::print(stderr, "{}\n\n", TrialLine(trial)); });
}

// Runs the subcommand, and prints and saves its report. Returns the exit status.
int LoadTest(LoadSettings settings) {
  std::vector<Threshold> thresholds;
  if (PrintFailure(CompleteScenario(settings, thresholds)) != 0) return kWrongCommandLine;
  const absl::StatusOr<Report> report = RunLoad(settings, thresholds);
  if (!report.ok()) return PrintFailure(report.status());

  fmt::print(stderr, "\n");
  fmt::print("{}", settings.prints_json ? ToJson(*report) : ToTable(*report));
  int status = report->has_passed() ? 0 : 1;
  if (!settings.report.empty()) status |= PrintFailure(WriteAtomically(settings.report, ToJson(*report)));
  if (!settings.html.empty()) status |= PrintFailure(WriteAtomically(settings.html, ToHtml(*report)));
  return status;
}

// Reads a JSON report that `posecast loadtest` saved.
absl::StatusOr<Report> ReadReport(const std::string& file) {
  constexpr uintmax_t kMostReportBytes = uintmax_t{1} << 30;
  absl::StatusOr<std::string> bytes = ReadFile(file, kMostReportBytes);
  absl::StatusOr<Report> report = bytes.ok() ? loadtest::FromJson(DecodeText(*std::move(bytes))) : bytes.status();
  if (report.ok()) return report;
  return absl::InvalidArgumentError(fmt::format("{}: {}", file, std::string(report.status().message())));
}

// Prints two saved reports side by side. `files` holds their paths, the earlier report first.
absl::Status PrintComparison(const std::vector<std::string>& files) {
  POSECAST_ASSIGN(const Report before, ReadReport(files[0]));
  POSECAST_ASSIGN(const Report after, ReadReport(files[1]));
  fmt::print("{}", CompareReports(before, after));
  return absl::OkStatus();
}

// Adds the flags of the help's "Load" group, which describe the load to generate.
void AddLoadFlags(CLI::App& command, LoadSettings& in) {
  Scenario& scenario = in.scenario;
  const auto number = [&](const std::string& name, auto& value, double least, double most, const std::string& meaning) {
    return command.add_option(name, value, meaning)->check(Between(least, most))->capture_default_str();
  };
  for (CLI::Option* option : {
           command.add_option("--graph", scenario.graph, "A graph's name or its file; the mannequin by default"),
           number("--worlds", scenario.worlds, 1, Scenario::kMostWorlds, "The number of worlds"),
           number("--characters", scenario.characters, 1, Scenario::kMostCharacters,
                  "The number of characters in each world"),
           number("--subscribers", scenario.subscribers, 0, Scenario::kMostSubscribers,
                  "The number of subscribers in each world"),
           number("--visible", scenario.visible, 1, Scenario::kMostCharacters,
                  "The number of nearest characters that each subscriber watches"),
           command.add_option("--via", in.via, "The encoding of the subscribers' streams")
               ->check(CLI::IsMember(Encodings()))
               ->capture_default_str(),
           command.add_option("--transport", in.transport, "What carries the subscribers' streams")
               ->check(CLI::IsMember(StreamTransports()))
               ->capture_default_str(),
           number("--tick-rate", scenario.tick_rate, 1, 1000, "Ticks a second in each world"),
           number("--seconds", scenario.seconds, 1, 86'400, "Seconds to measure for, after the warm-up"),
           number("--warm-up", scenario.warm_up, 0, 3600, "Seconds to run before measuring starts"),
           command.add_option("--ramp", in.ramp, "SECONDS to reach the whole load, or points SECONDS:SHARE,...")
               ->delimiter(','),
           number("--command-rate", scenario.command_rate, 0, 1000,
                  "Commands a second for each character; at most one a tick"),
           number("--hit-rate", scenario.hit_rate, 0, 100'000, "Rewound rays a second, in each world"),
           number("--churn", scenario.churn, 0, 100'000, "Characters replaced a second, in each world"),
           number("--disconnects", scenario.disconnects, 0, 10'000, "Connections dropped a second, in each world"),
           number("--slow-readers", scenario.slow_readers, 0, 1, "The share of subscribers that read at half speed"),
           number("--misbehaving", scenario.misbehaving, 0, 100,
                  "The number of viewers in each world that try to overload the server"),
           number("--seed", scenario.seed, 0, UINT32_MAX, "The seed of all random choices"),
       })
    option->group("Load");
}

}  // namespace

void AddLoadTestCommands(CLI::App& app, int& status) {
  const auto in = std::make_shared<LoadSettings>();
  CLI::App& command = *app.add_subcommand("loadtest", "Put a server under load, check what clients get, and report");
  command.add_option("scenario", in->file, "A JSON file of these settings, which flags override")
      ->type_name(kPath)
      ->configurable(false);
  command.add_option("--target", in->scenario.target,
                     "The address of the server or proxy to test; by default the test starts its own server");
  command
      .add_option("--websocket", in->scenario.websocket, "The target's WebSocket address, for --transport websocket")
      ->type_name("HOST:PORT");
  command
      .add_option("--server-flag", in->scenario.server_flags,
                  "A flag for the test's own server, such as --server-flag=--state=DIR")
      ->allow_extra_args(false);
  AddLoadFlags(command, *in);
  for (CLI::Option* option : {
           command
               .add_option("--threshold", in->thresholds,
                           "A limit that a metric must meet, such as 'frame_age.p99<50ms'; may be repeated")
               ->allow_extra_args(false),
           command.add_flag("--find-capacity", in->finds_capacity,
                            "Search for the largest load that meets the thresholds"),
           command
               .add_option("--grow", in->growth, "What --find-capacity varies; 'both' means characters and subscribers")
               ->check(CLI::IsMember(Growths()))
               ->capture_default_str(),
           command.add_flag("--json", in->prints_json, "Print the report as JSON, instead of a table"),
           command.add_option("--report", in->report, "Also write the report as JSON to this file")->type_name(kPath),
           command.add_option("--html", in->html, "Also write the report as an HTML page with charts to this file")
               ->type_name(kPath),
       })
    option->group("Results");
  in->credentials.AddTo(command);
  command
      .add_option("--token-key", in->token_key, "The server's secret or private key, to make each subscriber a viewer")
      ->type_name(kPath)
      ->group("Credentials");
  command.callback([in, &command, &status] {
    Diagnostics diagnostics;
    if (!in->file.empty()) ApplySettingsFile(in->file, command, diagnostics);
    status = PrintDiagnostics(diagnostics) != 0 ? 1 : LoadTest(*in);
  });

  const auto files = std::make_shared<std::vector<std::string>>();
  CLI::App& compare = *app.add_subcommand("compare", "Show two load tests' reports side by side");
  compare.add_option("reports", *files, "Two JSON reports from loadtest, the earlier one first")
      ->type_name(kPath)
      ->expected(2)
      ->required();
  compare.callback([files, &status] { status = PrintFailure(PrintComparison(*files)); });
}

}  // namespace posecast::cli
