// The `crowd`, `mixed` and `rewind` benchmarks: two clips blended under a looping upper-body layer, and posed in model
// space, by Posecast and by its peers.

#include <fmt/format.h>

#include "bench/peers/comparison.h"
#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

constexpr double kMostErrorMetres = 0.002;

// Times the world's tick and poses, and the peers' poses, under keys that start with `name`. Fails if a peer's poses
// differ from ours.
Figures CompareWithPeers(const std::string& name, absl::StatusOr<World> world, PeerComparison::Moments moments) {
  POSECAST_TRY(world.status());
  const auto characters = static_cast<double>(world->characters().size());
  // Large rigs and crowds get fewer rounds, so that the benchmark ends in good time.
  const int rounds = std::clamp(static_cast<int>(2e7 / characters / world->rig(1).skeleton().size()), 5, 41);
  PeerComparison comparison(*std::move(world), moments);
  Peer* ozz = comparison.ozz();

  enum Part : uint8_t { kTick, kPreparePeers, kPose, kGlm, kOzz };
  std::vector<double> in_model_space;
  std::vector<std::function<void()>> tasks = {[&] { comparison.Tick(); }, [&] { comparison.PreparePeers(); },
                                              [&] { in_model_space.push_back(comparison.Pose()); },
                                              [&] { comparison.Run(comparison.glm()); }};
  if (ozz != nullptr) tasks.emplace_back([&] { comparison.Run(*ozz); });
  std::vector<double> ns = TimeInterleaved(tasks, rounds);
  for (double& each : ns) each /= characters;

  const double total = ns[kTick] + ns[kPose];
  const double model = Median(in_model_space) / characters;
  std::vector<Figure> figures = {{name + ".ns", total, "ns a character: the world's tick, and the pose in model space"},
                                 {name + ".logic_ns", ns[kTick], "of that, logic, events and history"},
                                 {name + ".mixing_ns", ns[kPose] - model, "sampling and mixing"},
                                 {name + ".model_ns", model, "model space"}};
  const auto compare = [&](const std::string& key, const std::string& library, Peer& peer, double peer_ns) {
    const double error = comparison.DistanceTo(peer);
    figures.push_back({key + "_ns", peer_ns, "the pose alone, with " + library});
    figures.push_back({key + "_speedup", peer_ns / total, "times as fast as that"});
    figures.push_back({key + "_error_mm", 1000 * error, "mm between their joints, at worst"});
    return error <= kMostErrorMetres ? absl::OkStatus()
                                     : absl::InternalError(fmt::format("{}'s poses are {} m off", library, error));
  };
  POSECAST_TRY(compare(name + ".baseline", "glm", comparison.glm(), ns[kGlm]));
  if (ozz != nullptr) POSECAST_TRY(compare(name + ".ozz", "ozz", *ozz, ns[kOzz]));
  return figures;
}

}  // namespace

Figures Crowd(const Options& options) {
  return CompareWithPeers("crowd", MakeCrowd(options.rig, options.characters), PeerComparison::Moments::kPresent);
}

Figures Mixed(const Options& options) {
  return CompareWithPeers("mixed", MakeMixedCrowd(options.rig, options.characters), PeerComparison::Moments::kPresent);
}

Figures Rewind(const Options& options) {
  return CompareWithPeers("rewind", MakeCrowd(options.rig, options.characters), PeerComparison::Moments::kRandomPast);
}

}  // namespace posecast::bench
