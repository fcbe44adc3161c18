// Bounds on where a recipe can put a character's hitboxes and sockets, found without posing it. They hold for every
// recipe, so the broad phase of a hit query never rules out a character that it would hit.
#pragma once

#include "posecast/pose/recipe.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Bounds how far a pose's translations and scales are from the rest pose, added up along any one chain of joints.
struct PoseBounds {
  // Returns the bounds of the recipe's pose. The recipe's libraries must be a world's.
  static PoseBounds Of(const Recipe& recipe, const Rig& rig);
  // Returns bounds for any mix of two poses, also one that goes past `b` by `overshoot` times the way from `a`.
  static PoseBounds Between(const PoseBounds& a, const PoseBounds& b, double overshoot);

  // Returns how many metres from the character's origin something can be, given its reach in HitBounds.
  double FromOrigin(float rest_reach) const;
  // Returns how many metres from its joint a branch's hitboxes can be, given the branch's reach.
  double FromJoint(float rest_reach) const { return double{growth} * (rest_reach + stretch); }

  float travel = 0;     // The translations of the trunk's joints, in metres.
  float stretch = 0;    // The translations of a limb's joints, in metres.
  float growth = 1;     // The largest factor of scale.
  float shrinkage = 1;  // The largest divisor of scale.
};

}  // namespace posecast
