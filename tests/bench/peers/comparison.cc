#include "bench/peers/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bench/workloads.h"
#include "posecast/base/status_macros.h"
#include "posecast/world/world_internals.h"

namespace posecast::bench {
namespace {

constexpr int kHistoryTicks = 30;
// A set-up of ozz must be this accurate to be chosen. That leaves a margin below the 2 mm that later rounds must meet.
constexpr double kOzzErrorMetres = 0.0018;
constexpr float kFinestTolerance = 1e-4f;

// A joint of each pose is written here, so that the compiler cannot leave any pose out.
thread_local volatile float height = 0;

// Converts each batch that `visit_poses` yields to model space. Returns the nanoseconds that this thread spent on that.
double TimeToModelSpace(absl::FunctionRef<void(World::PoseVisitor)> visit_poses) {
  // Each thread has its own sum, so that the threads do not contend for a cache line.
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
  return TimeToModelSpace([&](World::PoseVisitor visit) { world.Pose(world.characters(), visit); });
}

PeerComparison::PeerComparison(World world, Moments moments)
    : world_(std::move(world)), moments_(moments), recorded_recipes_(moments == Moments::kPresent ? 1 : kHistoryTicks) {
  // Until the history is full, each tick would also pay for touching its memory for the first time.
  for (int tick = 0; tick < 2 * kHistoryTicks; ++tick) {
    Tick();
    RecordRecipes();
  }
  const Skeleton& skeleton = world_.rig(world_.characters().front()).skeleton();
  glm_ = MakeGlmPeer(skeleton);
  ChooseOzz(skeleton);
}

void PeerComparison::RecordRecipes() {
  std::vector<std::vector<Operation>>& all = recorded_recipes_[world_.tick() % recorded_recipes_.size()];
  all.resize(world_.characters().size());
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].clear();
    WorldInternals::Of(world_).view().character_at(i).WriteRecipe(all[i]);
  }
}

void PeerComparison::PreparePeers() {
  RecordRecipes();
  wanted_.clear();
  recipes_.clear();
  for (size_t i = 0; i < world_.characters().size(); ++i) {
    const uint64_t tick = world_.tick() - random_() % recorded_recipes_.size();
    wanted_.push_back({world_.characters()[i], tick});
    recipes_.push_back({recorded_recipes_[tick % recorded_recipes_.size()][i],
                        WorldInternals::Of(world_).view().instance_at(i).libraries()});
  }
  glm_->SetRecipes(recipes_);
  if (ozz_ != nullptr) ozz_->SetRecipes(recipes_);
}

void PeerComparison::VisitPoses(World::PoseVisitor visit) const {
  if (moments_ == Moments::kPresent) return world_.Pose(world_.characters(), visit);
  if (const absl::Status status = world_.PosePast(wanted_, visit); !status.ok())
    throw std::runtime_error(status.ToString());
}

double PeerComparison::Pose() const {
  return TimeToModelSpace([this](World::PoseVisitor visit) { VisitPoses(visit); });
}

void PeerComparison::Run(Peer& peer) const {
  for (size_t i = 0; i < recipes_.size(); ++i) peer.Pose(i);
}

double PeerComparison::DistanceTo(Peer& peer) const {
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

void PeerComparison::ChooseOzz(const Skeleton& skeleton) {
  std::unique_ptr<Peer> best;
  OzzSetUp best_set_up{};
  double least = std::numeric_limits<double>::infinity();
  // Times one set-up, and keeps it if it is the fastest so far. Returns whether its poses are accurate enough.
  const auto try_out = [&](const OzzSetUp& set_up) {
    ozz_ = MakeOzzPeer(skeleton, set_up);
    PreparePeers();
    if (DistanceTo(*ozz_) > kOzzErrorMetres && set_up.tolerance > kFinestTolerance) return false;
    const double time = TimeInterleaved({[&] { Tick(); }, [&] { PreparePeers(); }, [&] { Run(*ozz_); }}, 3).back();
    if (time < std::exchange(least, std::min(least, time))) {
      best = std::move(ozz_);
      best_set_up = set_up;
    }
    return true;
  };
  if (MakeOzzPeer(skeleton, {}) == nullptr) return;

  // First finds the fewest keys that are accurate enough, with and without extra keys between the clip's own. Then it
  // finds the fastest way to seek among them.
  for (const int keys_in_arc : {4, 1}) {
    float tolerance = 0.002f;
    while (!try_out({true, 0.1f, keys_in_arc, tolerance}) && (keys_in_arc > 1 || tolerance > 0.0005f)) tolerance /= 2;
  }
  for (const auto& [shares, interval] : {std::pair(false, 0.0f), {false, 0.1f}, {true, 0.1f}, {true, 0.03f}})
    try_out({shares, interval, best_set_up.keys_in_arc, best_set_up.tolerance});
  ozz_ = std::move(best);
}

absl::StatusOr<TimesWithPeer> TimeBesidePeer(const Options& options, std::vector<std::function<void()>> tasks,
                                             int rounds) {
  POSECAST_ASSIGN(World world, MakeCrowd(options.rig, options.characters));
  PeerComparison crowd(std::move(world), PeerComparison::Moments::kPresent);
  tasks.emplace_back([&] {
    crowd.Tick();
    crowd.PreparePeers();
  });
  tasks.emplace_back([&] { crowd.Run(crowd.ozz() != nullptr ? *crowd.ozz() : crowd.glm()); });
  const std::vector<double> times = TimeInterleaved(tasks, rounds);
  return TimesWithPeer{times, times.back() / options.characters, crowd.ozz() != nullptr ? "ozz" : "glm"};
}

}  // namespace posecast::bench
