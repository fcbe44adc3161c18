// The commands that run until they are told to stop.
#include <algorithm>
#include <csignal>
#include <ctime>

#include <fmt/format.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/diagnostics/names.h"
#include "posecast/pose/batch.h"
#include "posecast/service/graph_folder.h"
#include "posecast/service/server.h"

namespace posecast::cli {
namespace {

// Holds Ctrl-C and SIGTERM until they are waited for. It must be made before any thread, since those inherit that.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Whether one came in that time.
  bool Wait(std::chrono::nanoseconds time) const {
    const int64_t nanoseconds = std::max<int64_t>(time.count(), 0);
    const timespec timeout{.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace

int Serve(const std::string& folder, int port) {
  Diagnostics diagnostics;
  const std::shared_ptr<GraphFolder> loaded = GraphFolder::Load(folder, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0) return 1;

  const StopSignals stop;
  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(loaded, port);
  if (!server.ok()) return PrintFailure(server.status());

  const std::shared_ptr<spdlog::logger> log = spdlog::stderr_color_mt("posecast");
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
