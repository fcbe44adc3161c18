// `posecast replay`: runs a world's log again, checks each tick's hash, and can serve the replay to viewers.
#include "posecast/world/replay.h"

#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/replay_listing.h"
#include "posecast/cli/served_replay.h"
#include "posecast/folder/edition_store.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::cli {
namespace {

// Steps the replay as fast as possible, until it reaches `tick` or the end of the log. With `lists`, it prints what
// happens on the way.
absl::Status RunUntil(Replay& replay, uint64_t tick, bool lists) {
  ReplayListing listing;
  if (lists) replay.ListenToShots([&](const Shot& shot) { listing.Add(shot); });
  for (bool has_more = true; has_more && replay.world().tick() < tick;) {
    POSECAST_ASSIGN(has_more, replay.Step());
    if (lists && has_more) listing.PrintTick(replay.world().Report());
  }
  listing.Finish();
  replay.ListenToShots(nullptr);
  return absl::OkStatus();
}

// Prints that the replay matched the log, or returns an error if it diverged. A divergence caused by a fix to the
// animation logic since the log's release is expected, so it is printed and is not an error.
absl::Status PrintVerdict(const Replay& replay) {
  const std::optional<ReplayDifference>& difference = replay.difference();
  if (!difference) {
    fmt::print("Every tick's hash matches the log's.\n");
    return absl::OkStatus();
  }
  switch (difference->cause) {
    case ReplayDifference::Cause::kCorrectedRule:
      fmt::print(
          "This log is from an earlier release, and rules have been corrected since. It plays differently "
          "from tick {} on. Every tick before that matches the log's. CHANGELOG.md lists the corrections.\n",
          difference->tick);
      return absl::OkStatus();
    case ReplayDifference::Cause::kOtherAssets:
      return absl::FailedPreconditionError(
          fmt::format("from tick {} on, this ran on assets that are not known to be the log's, so it may not show what "
                      "happened. Put the log's own, {:016x}.pack, beside it",
                      difference->tick, replay.edition()));
    case ReplayDifference::Cause::kUnknown:
      break;
  }
  return absl::DataLossError(fmt::format("tick {} is the first whose hash differs from the log's", difference->tick));
}

// Replays the log on the assets in `folder`, serves it or saves a snapshot if `options` ask, and prints the outcome.
absl::Status RunLog(const std::shared_ptr<GraphFolder>& folder, const ReplayOptions& options) {
  POSECAST_ASSIGN(const std::string log, ReadWhole(options.log));
  const std::optional<StopSignals> stop = options.port ? std::make_optional<StopSignals>() : std::nullopt;
  folder->editions().FindPacksIn(std::filesystem::absolute(options.log).parent_path());
  const auto add_graph = [&](const std::string& name, const std::string& json) {
    return folder->Add(name, json).status();
  };
  POSECAST_ASSIGN(const std::unique_ptr<Replay> replay,
                  Replay::Open(log, folder->catalog(), add_graph, WorldHost{.physics = MakePhysics()}));
  const World& world = replay->world();
  if (stop) {
    POSECAST_TRY(replay->Seek(options.seek));
    POSECAST_TRY(ServeReplay(*replay, folder->catalog(), options, *stop));
  } else {
    POSECAST_TRY(RunUntil(*replay, options.until.value_or(UINT64_MAX), options.lists));
  }

  fmt::print("Ran from tick {} to tick {}, which has {} characters and the hash {:016x}.\n", replay->first_tick(),
             world.tick(), world.characters().size(), world.Hash());
  if (replay->is_cut_short()) fmt::print("The log is cut short there.\n");
  if (!options.snapshot.empty()) {
    POSECAST_ASSIGN(const std::string snapshot, world.SaveSnapshot());
    POSECAST_TRY(WriteAtomically(options.snapshot, snapshot));
  }
  return PrintVerdict(*replay);
}

}  // namespace

int RunReplay(const ReplayOptions& options) {
  Diagnostics diagnostics = MakeProgressDiagnostics();
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(options.folder, diagnostics);
  return PrintDiagnostics(diagnostics) != 0 ? 1 : PrintFailure(RunLog(folder, options));
}

}  // namespace posecast::cli
