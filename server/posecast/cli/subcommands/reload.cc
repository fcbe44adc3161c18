// `posecast reload`: has a running server read its assets again, and lists the graphs and rigs that changed.
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"
#include "posecast/client/control.h"
#include "posecast/diagnostics/names.h"

namespace posecast::cli {
namespace {

struct ReloadSettings {
  std::string address = "127.0.0.1:7420";
  CredentialFlags credentials;
};

// Asks the server to reload its assets, prints what changed, and returns the exit status. Errors in the assets are
// printed one to a line, as `posecast check` prints them.
int Reload(const ReloadSettings& settings) {
  const absl::StatusOr<Credentials> credentials = settings.credentials.Read();
  const absl::StatusOr<ReloadedAssets> reloaded =
      credentials.ok() ? ControlClient(settings.address, {*credentials}).ReloadAssets() : credentials.status();
  if (!reloaded.ok() && !absl::IsInvalidArgument(reloaded.status())) return PrintFailure(reloaded.status());
  const std::vector<std::string> lines =
      reloaded.ok() ? reloaded->warnings : absl::StrSplit(reloaded.status().message(), '\n');
  for (const std::string& line : lines) fmt::print(stderr, "{}\n", Printable(line));
  if (!reloaded.ok()) return 1;
  for (const std::string& graph : reloaded->graphs) fmt::print("graph {}\n", Printable(graph));
  for (const std::string& rig : reloaded->rigs) fmt::print("rig {}\n", Printable(rig));
  if (reloaded->graphs.empty() && reloaded->rigs.empty()) fmt::print(stderr, "Nothing has changed.\n");
  return 0;
}

}  // namespace

void AddReloadCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<ReloadSettings>();
  CLI::App& reload = *app.add_subcommand("reload", "Have a server read its assets again, and list what has changed");
  reload.add_option("address", in->address)->capture_default_str();
  in->credentials.AddTo(reload);
  reload.callback([in, &status] { status = Reload(*in); });
}

}  // namespace posecast::cli
