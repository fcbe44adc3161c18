#include "posecast/loadtest/run.h"

#include <limits>
#include <map>
#include <random>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/demo/character_assets.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/process.h"
#include "posecast/import/files.h"
#include "posecast/loadtest/load/world_load.h"
#include "posecast/loadtest/server_process.h"
#include "posecast/loadtest/temporary_secret.h"

namespace posecast::loadtest {
namespace {

using Loads = std::vector<std::unique_ptr<WorldLoad>>;

constexpr const char* kDemoGraph = "mannequin";  // The graph to use if the scenario names none.
// The machine counts as saturated once this fraction of its cores is in use.
constexpr double kFullShare = 0.85;

// Samples the CPU usage of the load generator (this process), and the total CPU and memory usage of the servers.
class UsageSampler {
 public:
  // Records the CPU usage since the previous call, and the current memory usage.
  void Read(const Loads& loads, MetricRecorder& recorder) {
    const double own = ProcessUsage::Now().cpu_seconds;
    const double now = Now();
    recorder.Add(Metric::kGeneratorCpu,
                 (own - std::exchange(own_seconds_, own)) / (now - std::exchange(read_at_, now)));

    std::map<uint64_t, WorldVerifier::Usage> servers;
    for (const std::unique_ptr<WorldLoad>& load : loads) {
      const WorldVerifier::Usage usage = load->usage();
      if (usage.server != 0 && usage.uptime_seconds > servers[usage.server].uptime_seconds)
        servers[usage.server] = usage;
    }
    std::optional<double> cores;
    double bytes = 0;
    for (const auto& [id, usage] : servers) {
      bytes += static_cast<double>(usage.memory_bytes);
      const auto last = servers_.find(id);
      if (last == servers_.end() || usage.uptime_seconds <= last->second.uptime_seconds) continue;
      cores = cores.value_or(0) +
              (usage.cpu_seconds - last->second.cpu_seconds) / (usage.uptime_seconds - last->second.uptime_seconds);
    }
    if (cores) recorder.Add(Metric::kServerCpu, *cores);
    if (!servers.empty()) recorder.Add(Metric::kServerMemory, bytes);
    servers_ = std::move(servers);
  }

 private:
  // These hold the previous sample: this process's CPU time, when it was read, and each server's usage by id.
  double own_seconds_ = ProcessUsage::Now().cpu_seconds;
  double read_at_ = Now();
  std::map<uint64_t, WorldVerifier::Usage> servers_;
};

// Returns whether `graph` is the path of a graph file, rather than a graph's name.
bool IsGraphPath(const std::string& graph) { return HasSuffix(graph, kGraphSuffix); }

// Finds the server's graph that the scenario asks for. The default is the mannequin, or else the server's only graph.
absl::StatusOr<GraphInfo> FindGraph(const ControlClient& control, const std::string& wanted) {
  POSECAST_ASSIGN(const std::vector<GraphInfo> graphs, control.ListGraphs());
  std::string name = wanted.empty() ? kDemoGraph : wanted;
  if (IsGraphPath(wanted)) name = std::filesystem::path(wanted).stem().stem();
  if (const auto found = std::ranges::find(graphs, name, &GraphInfo::name); found != graphs.end()) return *found;
  if (wanted.empty() && graphs.size() == 1) return graphs.front();
  return absl::NotFoundError("on the server, " + NoSuch("graph", name, graphs, &GraphInfo::name));
}

// Waits out the warm-up, and then adds the figures of each second to `timeline` and prints them, until the test's end.
// Returns false if the user stopped the test.
bool MeasureTimeline(const Scenario& scenario, const Loads& loads, MetricRecorder& recorder,
                     std::atomic<double>& measuring_from, const Console& console, std::vector<Figures>& timeline) {
  const auto wait_until = [&](double time) {
    return !console.wait_for_stop(
        std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(time - Now())));
  };
  if (!wait_until(Now() + scenario.warm_up)) return false;
  UsageSampler sampler;
  sampler.Read(loads, recorder);
  recorder.EndWarmUp();
  measuring_from = Now();
  console.progress(ProgressHeading());
  for (double time = 0; time < scenario.seconds;) {
    time = time + 1.5 > scenario.seconds ? scenario.seconds : time + 1;
    if (!wait_until(measuring_from + time)) return false;
    sampler.Read(loads, recorder);
    Figures& second = timeline.emplace_back(recorder.TakeRecent());
    second["time"] = time;
    for (const std::unique_ptr<WorldLoad>& load : loads) {
      second["characters"] += static_cast<double>(load->characters());
      second["subscribers"] += static_cast<double>(load->subscribers());
    }
    console.progress(ProgressLine(second));
  }
  return true;
}

// Flags the report if the load generator may have been the bottleneck: it helped to saturate the machine, or sent its
// calls late. `shares_machine` says whether the server ran on this machine too.
void JudgeGenerator(const Scenario& scenario, bool shares_machine, Report& report) {
  const double cores = ProcessUsage::Now().cores;
  const double own = FindFigure(report.figures, "generator_cpu.mean").value_or(0);
  const double server = shares_machine ? FindFigure(report.figures, "server_cpu.mean").value_or(0) : 0;
  const double lag = FindFigure(report.figures, "generator_lag.p99").value_or(0);
  std::string why;
  if (own + server > kFullShare * cores && own > server / 4) {
    why = fmt::format("it used {:.2f} of this machine's {:g} cores", own, cores);
    if (shares_machine) why += fmt::format(", and the server {:.2f}", server);
  } else if (lag > 1 / scenario.tick_rate) {
    why = fmt::format("one in a hundred of its calls was {} late by its own fault", FormatValue(lag, Unit::kSeconds));
  }
  report.is_generator_limited = !why.empty();
  if (!report.is_generator_limited) return;
  report.notes.push_back(fmt::format(
      "The generator itself was at its limit: {}. The server may hold more; run the test from another machine.", why));
}

// Adds a verdict to the report for each threshold, including the default ones that `thresholds` does not replace.
void JudgeThresholds(std::vector<Threshold> thresholds, Report& report) {
  for (const std::string figure : {"errors", "wrong_events", "wrong_poses"}) {
    if (std::ranges::find(thresholds, figure, &Threshold::figure) == thresholds.end())
      thresholds.push_back(*Threshold::Parse(figure + "<=0"));
  }
  for (const Threshold& threshold : thresholds) report.verdicts.push_back(threshold.Judge(report.figures));
}

// Starts the server of a test that has no target, and gives `scenario` the credentials that suit it. If the server
// needs a token key that the user has not given, makes one in `secret`, which must outlive the server.
absl::StatusOr<std::unique_ptr<ServerProcess>> StartOwnServer(Scenario& scenario,
                                                              std::optional<TemporarySecret>& secret,
                                                              const Console& console) {
  const std::string folder = IsGraphPath(scenario.graph) ? scenario.graph : demo::MannequinFolder().string();
  // Credentials from the environment are probably for another server. They are dropped, unless the flags of this one
  // may ask for TLS or tokens.
  const auto may_need_credentials = [](const std::string& flag) {
    return flag.starts_with("--t") || flag.starts_with("--config");
  };
  if (std::ranges::none_of(scenario.server_flags, may_need_credentials)) scenario.credentials = {};
  // Misbehaving viewers need a server that takes tokens, since only that has viewers.
  if (scenario.misbehaving > 0 && scenario.token_key == nullptr) {
    POSECAST_ASSIGN(secret, TemporarySecret::Make());
    POSECAST_ASSIGN(TokenKey key, TokenKey::Read(secret->path()));
    scenario.token_key = std::make_shared<const TokenKey>(std::move(key));
    scenario.server_flags.push_back("--token-key=" + secret->path());
  }
  // The server's flag for the port of each transport but gRPC has that transport's name.
  const std::string port_flag = "--" + NameOf(scenario.transport);
  const auto opens_port = [&](const std::string& flag) {
    return flag == port_flag || flag.starts_with(port_flag + '=');
  };
  if (scenario.transport != StreamTransport::kGrpc && std::ranges::none_of(scenario.server_flags, opens_port))
    scenario.server_flags.push_back(port_flag + "=127.0.0.1:0");
  return ServerProcess::Start(folder, scenario.server_flags, [&] { return console.wait_for_stop({}); });
}

}  // namespace

absl::StatusOr<Report> Run(Scenario scenario, std::vector<Threshold> thresholds, const Console& console) {
  std::optional<TemporarySecret> secret;
  std::unique_ptr<ServerProcess> server;
  if (scenario.target.empty()) {
    POSECAST_ASSIGN(server, StartOwnServer(scenario, secret, console));
    scenario.websocket = server->websocket_address();
  }
  if (scenario.token_key != nullptr && scenario.credentials.token.empty()) {
    POSECAST_ASSIGN(scenario.credentials, scenario.Mint({Role::kController, {"loadtest-*"}}));
  }
  const std::string address = server != nullptr ? server->address() : scenario.target;
  const std::string stream_address = scenario.transport == StreamTransport::kWebSocket ? scenario.websocket : address;
  const std::string prefix = fmt::format("loadtest-{:08x}-", std::random_device()());
  POSECAST_ASSIGN(const GraphInfo graph,
                  FindGraph(ControlClient(address, {scenario.credentials}).RoutedBy(prefix + "1"), scenario.graph));
  scenario.graph = graph.name;

  Report report{scenario.Describe()};
  MetricRecorder recorder;
  std::atomic<double> measuring_from = std::numeric_limits<double>::infinity();
  CallTotals misbehaviour;
  Loads loads;
  console.progress(fmt::format("Setting up on {}{}, and warming up for {:g} s.\n", address,
                               stream_address == address ? "" : " with streams from " + stream_address,
                               scenario.warm_up));
  for (int i = 1; i <= scenario.worlds; ++i) {
    const WorldContext context{
        scenario, address,       stream_address, prefix + std::to_string(i), scenario.seed * 1009 + i,
        recorder, measuring_from};
    POSECAST_TRY(loads.emplace_back(std::make_unique<WorldLoad>(context, graph))->Start(misbehaviour));
    if (console.wait_for_stop({})) return absl::CancelledError("the test was stopped before it began");
  }
  report.is_cut_short = !MeasureTimeline(scenario, loads, recorder, measuring_from, console, report.timeline);
  for (const std::unique_ptr<WorldLoad>& load : loads) load->RequestStop();
  for (const std::unique_ptr<WorldLoad>& load : loads) load->RecordOverdue();
  recorder.EndTiming();
  console.progress("Finishing the checks, and deleting the worlds.\n");
  for (const std::unique_ptr<WorldLoad>& load : loads) load->Finish();

  report.figures = recorder.total();
  if (report.is_cut_short) report.notes.emplace_back("The test was stopped before its end.");
  if (scenario.misbehaving > 0) {
    report.notes.push_back(fmt::format(
        "The misbehaving viewers made {} calls, of which {} were refused, and were sent {}.", misbehaviour.calls.load(),
        misbehaviour.refusals.load(), FormatValue(static_cast<double>(misbehaviour.bytes), Unit::kBytes)));
  }
  JudgeGenerator(scenario, server != nullptr, report);
  for (const auto& [error, times] : recorder.errors()) report.notes.push_back(fmt::format("{} x {}", times, error));
  JudgeThresholds(std::move(thresholds), report);
  return report;
}

}  // namespace posecast::loadtest
