#include "posecast/ragdoll/pile.h"

#include <cmath>
#include <utility>

namespace posecast::ragdoll {
namespace {

constexpr double kLongestSubStep = 1.0 / 60;  // Seconds.
constexpr double kStillSeconds = 0.5;         // The time between two checks for rest.

}  // namespace

Pile::Pile(SharedSolver& shared_solver, std::vector<SimulatedRagdoll*> members)
    : members_(std::move(members)), island_(shared_solver) {
  for (SimulatedRagdoll* member : members_) member->AddTo(island_);
  Wake();
}

void Pile::Wake() {
  is_asleep_ = false;
  seconds_awake_ = 0;
  next_check_ = kStillSeconds;
}

void Pile::Step(const StaticGeometry& geometry, double seconds) {
  if (std::exchange(geometry_version_, geometry.version()) == geometry.version() && is_asleep_) return;
  const int steps = static_cast<int>(std::ceil(seconds / kLongestSubStep - 1e-6));
  for (int step = 0; step < steps; ++step) {
    btDbvtVolume reach = members_.front()->BoundMotion(seconds / steps);
    for (size_t i = 1; i < members_.size(); ++i) Merge(reach, members_[i]->BoundMotion(seconds / steps), reach);
    if (island_.SetNearbyShapes(geometry.Within(reach.Mins(), reach.Maxs())) && is_asleep_) Wake();
    if (is_asleep_) return;
    for (SimulatedRagdoll* member : members_) member->PrepareStep(seconds / steps);
    island_.Step(seconds / steps);
  }
  SleepIfStill(seconds);
}

void Pile::SleepIfStill(double seconds) {
  seconds_awake_ += seconds;
  if (seconds_awake_ < next_check_) return;
  next_check_ = seconds_awake_ + kStillSeconds;
  is_asleep_ = true;
  for (SimulatedRagdoll* member : members_) is_asleep_ &= member->CheckStill(seconds_awake_);
  if (!is_asleep_) return;
  for (SimulatedRagdoll* member : members_) member->Halt();
}

}  // namespace posecast::ragdoll
