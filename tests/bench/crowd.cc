// Two clips blended, under a looping upper-body layer, to model space for all joints.

#include <fmt/format.h>

#include "bench/contest.h"
#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

constexpr double kMostErrorMetres = 0.002;

Figures Compete(const std::string& name, absl::StatusOr<World> world, Contest::Moments moments) {
  POSECAST_TRY(world.status());
  const auto characters = static_cast<double>(world->characters().size());
  // Fewer for large rigs and crowds, so that it ends in time.
  const int rounds = std::clamp(static_cast<int>(2e7 / characters / world->rig(1).skeleton().size()), 5, 41);
  Contest contest(*std::move(world), moments);
  Peer* ozz = contest.ozz();

  enum Part : uint8_t { kTick, kBrief, kPose, kGlm, kOzz };
  std::vector<double> in_model_space;
  std::vector<std::function<void()>> contenders = {[&] { contest.Tick(); }, [&] { contest.Brief(); },
                                                   [&] { in_model_space.push_back(contest.Pose()); },
                                                   [&] { contest.Run(contest.glm()); }};
  if (ozz != nullptr) contenders.emplace_back([&] { contest.Run(*ozz); });
  std::vector<double> ns = Race(contenders, rounds);
  for (double& each : ns) each /= characters;

  const double total = ns[kTick] + ns[kPose];
  const double model = Median(in_model_space) / characters;
  std::vector<Figure> figures = {{name + ".ns", total, "ns a character: the world's tick, and the pose in model space"},
                                 {name + ".logic_ns", ns[kTick], "of that, logic, events and history"},
                                 {name + ".mixing_ns", ns[kPose] - model, "sampling and mixing"},
                                 {name + ".model_ns", model, "model space"}};
  const auto compare = [&](const std::string& key, const std::string& library, Peer& peer, double peer_ns) {
    const double error = contest.DistanceTo(peer);
    figures.push_back({key + "_ns", peer_ns, "the pose alone, with " + library});
    figures.push_back({key + "_speedup", peer_ns / total, "times as fast as that"});
    figures.push_back({key + "_error_mm", 1000 * error, "mm between their joints, at worst"});
    return error <= kMostErrorMetres ? absl::OkStatus()
                                     : absl::InternalError(fmt::format("{}'s poses are {} m off", library, error));
  };
  POSECAST_TRY(compare(name + ".baseline", "glm", contest.glm(), ns[kGlm]));
  if (ozz != nullptr) POSECAST_TRY(compare(name + ".ozz", "ozz", *ozz, ns[kOzz]));
  return figures;
}

}  // namespace

Figures Crowd(const Options& options) {
  return Compete("crowd", MakeCrowd(options.rig, options.characters), Contest::Moments::kPresent);
}

Figures Mixed(const Options& options) {
  return Compete("mixed", MakeMixedCrowd(options.rig, options.characters), Contest::Moments::kPresent);
}

Figures Rewind(const Options& options) {
  return Compete("rewind", MakeCrowd(options.rig, options.characters), Contest::Moments::kRandomPast);
}

}  // namespace posecast::bench
