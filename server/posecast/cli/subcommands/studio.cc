// `posecast studio`: serves the studio's page for a folder until Ctrl-C.
#include "posecast/studio/studio.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"
#include "posecast/demo/character_assets.h"
#include "posecast/demo/child_process.h"

namespace posecast::cli {
namespace {

struct StudioSettings {
  studio::Options options{.share = demo::MannequinFolder().parent_path(), .server = "localhost:7420"};
  CredentialFlags credentials;
  bool opens = false;  // Whether to open the page in a browser.
};

// Starts the studio's server, prints its URL, and waits for SIGINT or SIGTERM.
absl::Status RunStudio(StudioSettings& settings) {
  const StopSignals stop;
  POSECAST_ASSIGN(settings.options.credentials, settings.credentials.Read());
  POSECAST_ASSIGN(const studio::Studio running, studio::Start(settings.options));
  fmt::print("The studio is at {}\nCtrl-C stops it.\n", running.link);
  std::fflush(stdout);
  // The shell starts the browser in the background, so that the browser outlives the studio.
  demo::ChildProcess opener;
  if (settings.opens) POSECAST_TRY(opener.Start({"/bin/sh", "-c", R"(xdg-open "$0" >/dev/null &)", running.link}));
  while (!stop.Wait(std::chrono::hours(1))) continue;
  return absl::OkStatus();
}

}  // namespace

void AddStudioCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<StudioSettings>();
  CLI::App& command = *app.add_subcommand("studio", "Edit and watch a folder's graphs in a browser");
  command
      .add_option("folder", in->options.folder,
                  "The folder of assets to edit; the studio reads and writes nothing outside it")
      ->type_name(kPath)
      ->required();
  command.add_option("--port", in->options.port, "The studio's port on loopback; any free port by default")
      ->check(CLI::Range(0, 65'535));
  command.add_flag("--open", in->opens, "Open the page in the desktop's browser");
  command.add_option("--server", in->options.server, "The address of the server that the studio offers to watch")
      ->capture_default_str();
  in->credentials.AddTo(command);
  command.callback([in, &status] { status = PrintFailure(RunStudio(*in)); });
}

}  // namespace posecast::cli
