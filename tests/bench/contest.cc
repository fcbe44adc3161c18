#include "bench/contest.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bench/workloads.h"
#include "posecast/base/status_macros.h"

namespace posecast::bench {
namespace {

constexpr int kHistoryTicks = 30;
// What ozz's set-ups are chosen by, with a margin for the poses of later rounds.
constexpr double kOzzErrorMetres = 0.0018;
constexpr float kFinestTolerance = 1e-4f;

// Each pose is read, so that none can be optimized away.
thread_local volatile float height = 0;

double Finish(absl::FunctionRef<void(World::PoseVisitor)> visit_poses) {
  // Each thread counts its own, so that none waits for another's cache.
  thread_local double spent;
  spent = 0;
  visit_poses([&](std::span<const uint32_t> /*which*/, PoseBatch& batch) {
    spent += TimeOf([&] { batch.ToModelSpace(); });
    for (int i = 0; i < batch.size(); ++i) height = batch.Model(i, batch.skeleton().size() - 1).translation.y;
  });
  return spent;
}

}  // namespace

double PoseInModelSpace(const World& world) {
  return Finish([&](World::PoseVisitor visit) { world.Pose(world.characters(), visit); });
}

Contest::Contest(World world, Moments moments)
    : world_(std::move(world)), moments_(moments), remembered_(moments == Moments::kPresent ? 1 : kHistoryTicks) {
  // Until the history is full, a tick pays for the first touch of its memory.
  for (int tick = 0; tick < 2 * kHistoryTicks; ++tick) {
    Tick();
    Remember();
  }
  const Skeleton& skeleton = world_.rig(world_.characters().front()).skeleton();
  glm_ = MakeGlmPeer(skeleton);
  ChooseOzz(skeleton);
}

void Contest::Remember() {
  std::vector<std::vector<Operation>>& all = remembered_[world_.tick() % remembered_.size()];
  all.resize(world_.characters().size());
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].clear();
    world_.character_at(i).WriteRecipe(all[i]);
  }
}

void Contest::Brief() {
  Remember();
  wanted_.clear();
  recipes_.clear();
  for (size_t i = 0; i < world_.characters().size(); ++i) {
    const uint64_t tick = world_.tick() - random_() % remembered_.size();
    wanted_.push_back({world_.characters()[i], tick});
    recipes_.push_back({remembered_[tick % remembered_.size()][i], world_.instance_at(i).libraries()});
  }
  glm_->Take(recipes_);
  if (ozz_ != nullptr) ozz_->Take(recipes_);
}

void Contest::VisitPoses(World::PoseVisitor visit) const {
  if (moments_ == Moments::kPresent) return world_.Pose(world_.characters(), visit);
  if (const absl::Status status = world_.PosePast(wanted_, visit); !status.ok())
    throw std::runtime_error(status.ToString());
}

double Contest::Pose() const {
  return Finish([this](World::PoseVisitor visit) { VisitPoses(visit); });
}

void Contest::Run(Peer& peer) const {
  for (size_t i = 0; i < recipes_.size(); ++i) peer.Pose(i);
}

double Contest::DistanceTo(Peer& peer) const {
  double worst = 0;
  VisitPoses([&](std::span<const uint32_t> which, PoseBatch& poses) {
    poses.ToModelSpace();
    for (int i = 0; i < poses.size(); ++i) {
      peer.Pose(which[i]);
      for (int joint = 0; joint < poses.skeleton().size(); ++joint) {
        const double distance = glm::distance(poses.Model(i, joint).translation, peer.PositionOf(joint));
        worst = std::max(worst, std::isnan(distance) ? std::numeric_limits<double>::infinity() : distance);
      }
    }
  });
  return worst;
}

void Contest::ChooseOzz(const Skeleton& skeleton) {
  std::unique_ptr<Peer> best;
  OzzSetUp best_set_up{};
  double least = std::numeric_limits<double>::infinity();
  // Returns whether its poses are near enough.
  const auto try_out = [&](const OzzSetUp& set_up) {
    ozz_ = MakeOzzPeer(skeleton, set_up);
    Brief();
    if (DistanceTo(*ozz_) > kOzzErrorMetres && set_up.tolerance > kFinestTolerance) return false;
    const double time = Race({[&] { Tick(); }, [&] { Brief(); }, [&] { Run(*ozz_); }}, 3).back();
    if (time < std::exchange(least, std::min(least, time))) {
      best = std::move(ozz_);
      best_set_up = set_up;
    }
    return true;
  };
  if (MakeOzzPeer(skeleton, {}) == nullptr) return;

  // First the fewest keys that will do, with and without more between the clip's own; then how to seek among them.
  for (const int keys_in_arc : {4, 1}) {
    float tolerance = 0.002f;
    while (!try_out({true, 0.1f, keys_in_arc, tolerance}) && (keys_in_arc > 1 || tolerance > 0.0005f)) tolerance /= 2;
  }
  for (const auto& [shares, interval] : {std::pair(false, 0.0f), {false, 0.1f}, {true, 0.1f}, {true, 0.03f}})
    try_out({shares, interval, best_set_up.keys_in_arc, best_set_up.tolerance});
  ozz_ = std::move(best);
}

absl::StatusOr<Yardstick> RaceBesidePeer(const Options& options, std::vector<std::function<void()>> contenders,
                                         int rounds) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, options.characters));
  Contest crowd(std::move(world), Contest::Moments::kPresent);
  contenders.emplace_back([&] {
    crowd.Tick();
    crowd.Brief();
  });
  contenders.emplace_back([&] { crowd.Run(crowd.ozz() != nullptr ? *crowd.ozz() : crowd.glm()); });
  const std::vector<double> times = Race(contenders, rounds);
  return Yardstick{times, times.back() / options.characters, crowd.ozz() != nullptr ? "ozz" : "glm"};
}

}  // namespace posecast::bench
