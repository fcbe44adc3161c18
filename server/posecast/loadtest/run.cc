#include "posecast/loadtest/run.h"

#include <limits>
#include <map>
#include <random>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/demo/cast.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/host/process.h"
#include "posecast/import/files.h"
#include "posecast/loadtest/own_secret.h"
#include "posecast/loadtest/own_server.h"
#include "posecast/loadtest/world_load.h"

namespace posecast::loadtest {
namespace {

using Loads = std::vector<std::unique_ptr<WorldLoad>>;

constexpr const char* kDemoGraph = "mannequin";
// Of the machine's cores.
constexpr double kFullShare = 0.85;

// Takes the CPU and the memory of the generator, and of all servers together.
class Meter {
 public:
  void Read(const Loads& loads, Tally& tally) {
    const double own = ProcessUsage::Now().cpu_seconds;
    const double now = Now();
    tally.Add(Measure::kGeneratorCpu, (own - std::exchange(own_seconds_, own)) / (now - std::exchange(read_at_, now)));

    std::map<uint64_t, Inspector::Usage> servers;
    for (const std::unique_ptr<WorldLoad>& load : loads) {
      const Inspector::Usage usage = load->usage();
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
    if (cores) tally.Add(Measure::kServerCpu, *cores);
    if (!servers.empty()) tally.Add(Measure::kServerMemory, bytes);
    servers_ = std::move(servers);
  }

 private:
  double own_seconds_ = ProcessUsage::Now().cpu_seconds;
  double read_at_ = Now();
  std::map<uint64_t, Inspector::Usage> servers_;
};

bool IsGraphPath(const std::string& graph) { return HasSuffix(graph, kGraphSuffix); }

absl::StatusOr<GraphInfo> FindGraph(const ControlClient& control, const std::string& wanted) {
  POSECAST_ASSIGN(const std::vector<GraphInfo> graphs, control.ListGraphs());
  std::string name = wanted.empty() ? kDemoGraph : wanted;
  if (IsGraphPath(wanted)) name = std::filesystem::path(wanted).stem().stem();
  if (const auto found = std::ranges::find(graphs, name, &GraphInfo::name); found != graphs.end()) return *found;
  if (wanted.empty() && graphs.size() == 1) return graphs.front();
  return absl::NotFoundError("on the server, " + NoSuch("graph", name, graphs, &GraphInfo::name));
}

// Each second until the end. False if the user stopped it.
bool Watch(const Scenario& scenario, const Loads& loads, Tally& tally, std::atomic<double>& measuring_from,
           const Console& console, std::vector<Figures>& timeline) {
  const auto wait_until = [&](double time) {
    return !console.wait_for_stop(
        std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(time - Now())));
  };
  if (!wait_until(Now() + scenario.warm_up)) return false;
  Meter meter;
  meter.Read(loads, tally);
  tally.EndWarmUp();
  measuring_from = Now();
  console.progress(ProgressHeading());
  for (double time = 0; time < scenario.seconds;) {
    time = time + 1.5 > scenario.seconds ? scenario.seconds : time + 1;
    if (!wait_until(measuring_from + time)) return false;
    meter.Read(loads, tally);
    Figures& second = timeline.emplace_back(tally.TakeRecent());
    second["time"] = time;
    for (const std::unique_ptr<WorldLoad>& load : loads) {
      second["characters"] += static_cast<double>(load->characters());
      second["subscribers"] += static_cast<double>(load->subscribers());
    }
    console.progress(ProgressLine(second));
  }
  return true;
}

void JudgeGenerator(const Scenario& scenario, bool shares_machine, Report& report) {
  const double cores = ProcessUsage::Now().cores;
  const double own = Find(report.figures, "generator_cpu.mean").value_or(0);
  const double server = shares_machine ? Find(report.figures, "server_cpu.mean").value_or(0) : 0;
  const double lag = Find(report.figures, "generator_lag.p99").value_or(0);
  std::string why;
  if (own + server > kFullShare * cores && own > server / 4) {
    why = fmt::format("it used {:.2f} of this machine's {:g} cores", own, cores);
    if (shares_machine) why += fmt::format(", and the server {:.2f}", server);
  } else if (lag > 1 / scenario.tick_rate) {
    why = fmt::format("one in a hundred of its calls was {} late by its own fault", Show(lag, Unit::kSeconds));
  }
  report.is_generator_limited = !why.empty();
  if (!report.is_generator_limited) return;
  report.notes.push_back(fmt::format(
      "The generator itself was at its limit: {}. The server may hold more; run the test from another machine.", why));
}

void Judge(std::vector<Threshold> thresholds, Report& report) {
  for (const std::string figure : {"errors", "wrong_events", "wrong_poses"}) {
    if (std::ranges::find(thresholds, figure, &Threshold::figure) == thresholds.end())
      thresholds.push_back(*Threshold::Parse(figure + "<=0"));
  }
  for (const Threshold& threshold : thresholds) report.verdicts.push_back(threshold.Judge(report.figures));
}

}  // namespace

absl::StatusOr<Report> Run(Scenario scenario, std::vector<Threshold> thresholds, const Console& console) {
  std::optional<OwnSecret> secret;
  std::unique_ptr<OwnServer> server;
  if (scenario.target.empty()) {
    const std::string folder = IsGraphPath(scenario.graph) ? scenario.graph : demo::MannequinFolder().string();
    // Those in the environment are likely for another.
    const auto may_ask_for_them = [](const std::string& flag) {
      return flag.starts_with("--t") || flag.starts_with("--config");
    };
    if (std::ranges::none_of(scenario.server_flags, may_ask_for_them)) scenario.credentials = {};
    // Only a server that takes tokens has viewers.
    if (scenario.misbehaving > 0 && scenario.token_key == nullptr) {
      POSECAST_ASSIGN(secret, OwnSecret::Make());
      POSECAST_ASSIGN(TokenKey key, TokenKey::Read(secret->path()));
      scenario.token_key = std::make_shared<const TokenKey>(std::move(key));
      scenario.server_flags.push_back("--token-key=" + secret->path());
    }
    POSECAST_ASSIGN(server, OwnServer::Start(folder, scenario.server_flags, [&] { return console.wait_for_stop({}); }));
  }
  if (scenario.token_key != nullptr && scenario.credentials.token.empty()) {
    POSECAST_ASSIGN(scenario.credentials, scenario.Mint({Role::kController, {"loadtest-*"}}));
  }
  const std::string address = server != nullptr ? server->address() : scenario.target;
  const std::string prefix = fmt::format("loadtest-{:08x}-", std::random_device()());
  POSECAST_ASSIGN(const GraphInfo graph,
                  FindGraph(ControlClient(address, {scenario.credentials}).RoutedBy(prefix + "1"), scenario.graph));
  scenario.graph = graph.name;

  Report report{scenario.Describe()};
  Tally tally;
  std::atomic<double> measuring_from = std::numeric_limits<double>::infinity();
  MisbehavingViewer::Totals misbehaviour;
  Loads loads;
  console.progress(fmt::format("Setting up on {}, and warming up for {:g} s.\n", address, scenario.warm_up));
  for (int i = 1; i <= scenario.worlds; ++i) {
    const Site site{scenario, address, prefix + std::to_string(i), scenario.seed * 1009 + i, tally, measuring_from};
    POSECAST_TRY(loads.emplace_back(std::make_unique<WorldLoad>(site, graph))->Start(misbehaviour));
    if (console.wait_for_stop({})) return absl::CancelledError("the test was stopped before it began");
  }
  report.is_cut_short = !Watch(scenario, loads, tally, measuring_from, console, report.timeline);
  for (const std::unique_ptr<WorldLoad>& load : loads) load->Halt();
  for (const std::unique_ptr<WorldLoad>& load : loads) load->CountOverdue();
  tally.EndTiming();
  console.progress("Finishing the checks, and deleting the worlds.\n");
  for (const std::unique_ptr<WorldLoad>& load : loads) load->Finish();

  report.figures = tally.total();
  if (report.is_cut_short) report.notes.emplace_back("The test was stopped before its end.");
  if (scenario.misbehaving > 0) {
    report.notes.push_back(fmt::format(
        "The misbehaving viewers made {} calls, of which {} were refused, and were sent {}.", misbehaviour.calls.load(),
        misbehaviour.refusals.load(), Show(static_cast<double>(misbehaviour.bytes), Unit::kBytes)));
  }
  JudgeGenerator(scenario, server != nullptr, report);
  for (const auto& [error, times] : tally.errors()) report.notes.push_back(fmt::format("{} x {}", times, error));
  Judge(std::move(thresholds), report);
  return report;
}

}  // namespace posecast::loadtest
