// `posecast demo`: loads the character, and runs the demo until Ctrl-C.
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stop_signals.h"

namespace posecast::cli {

int Demo(const std::string& model, const demo::Options& options) {
  Diagnostics diagnostics = MakeProgressDiagnostics();
  constexpr demo::GaitMotion kMotion = demo::GaitMotion::kTravelling;
  const std::optional<demo::CharacterAssets> assets =
      model.empty() ? demo::LoadMannequin(diagnostics, kMotion) : demo::LoadUsersCharacter(model, diagnostics, kMotion);
  if (PrintDiagnostics(diagnostics) != 0 || !assets) return 1;

  const StopSignals stop;
  return PrintFailure(demo::Run(*assets, options, [&](std::chrono::nanoseconds time) { return stop.Wait(time); }));
}

}  // namespace posecast::cli
