// Ragdolls that are simulated together. Most are alone in their pile, and only those that may collide share one.
#pragma once

#include <vector>

#include "posecast/ragdoll/island.h"
#include "posecast/ragdoll/simulated_ragdoll.h"

namespace posecast::ragdoll {

// Steps some ragdolls in one Island. They sleep and wake together. Piles that share a solver may be used by only one
// thread at a time.
class Pile {
 public:
  // The ragdolls must be in no other pile, and must outlive this one.
  Pile(SharedSolver& shared_solver, std::vector<SimulatedRagdoll*> members);

  bool is_asleep() const { return is_asleep_; }

  void Wake();
  // Advances the simulation by `seconds`. A sleeping pile is skipped, unless the geometry near it has changed.
  void Step(const StaticGeometry& geometry, double seconds);

 private:
  // Adds `seconds` to the time awake, and now and then puts the pile to sleep if it has hardly moved since the last
  // check.
  void SleepIfStill(double seconds);

  std::vector<SimulatedRagdoll*> members_;
  Island island_;
  double seconds_awake_ = 0;
  double next_check_ = 0;          // The value of `seconds_awake_` at which it is next checked for rest.
  uint64_t geometry_version_ = 0;  // The version of the static geometry at the last step.
  bool is_asleep_ = false;
};

}  // namespace posecast::ragdoll
