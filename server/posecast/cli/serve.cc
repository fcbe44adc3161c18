// The commands that run until they are told to stop.
#include <algorithm>
#include <ctime>

#include <fmt/format.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/pose/batch.h"
#include "posecast/service/server.h"

namespace posecast::cli {

int Serve(const std::string& folder, int port, const std::string& log_folder) {
  Diagnostics diagnostics;
  const std::shared_ptr<GraphFolder> loaded = GraphFolder::Load(folder, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0) return 1;

  const StopSignals stop;
  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(loaded, port, log_folder);
  if (!server.ok()) return PrintFailure(server.status());

  const std::shared_ptr<spdlog::logger> log = spdlog::stderr_color_mt("posecast");
  spdlog::set_default_logger(log);
  log->info("graphs: {}", Joined(loaded->catalog()->List(), [](const GraphInfo& graph) { return Quoted(graph.name); }));
  log->info("rigs: {}", Joined(loaded->catalog()->ListRigs(), Quoted));
  log->info("kernels: {}", InstructionSet());
  log->info("listening on {}", (*server)->address());
  while (!stop.Wait(std::chrono::hours(1))) {
  }
  log->info("shutting down");
  return 0;
}

int Demo(const std::string& model, const demo::Options& options) {
  Diagnostics diagnostics;
  const std::optional<demo::Cast> cast =
      model.empty() ? demo::LoadMannequin(diagnostics) : demo::LoadUsersCharacter(model, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0 || !cast) return 1;

  const StopSignals stop;
  return PrintFailure(demo::Run(*cast, options, [&](std::chrono::nanoseconds time) { return stop.Wait(time); }));
}

}  // namespace posecast::cli
