// Bounds on where a recipe can put a character's hitboxes and sockets, found without posing it. They hold for every
// recipe, so the broad phase of a hit query never rules out a character that it would hit.
#pragma once

#include "posecast/pose/recipe.h"
#include "posecast/rig/rig.h"

namespace posecast {

// How far a pose's translations and scales are from the rest pose, added up along any one chain of joints.
struct PoseBounds {
  static PoseBounds Of(const Recipe& recipe, const Rig& rig);
  // Bounds for any mix of two poses, also one that goes past `b` by `overshoot` times the way from `a`.
  static PoseBounds Between(const PoseBounds& a, const PoseBounds& b, double overshoot);

  // How far from the character's origin something can be, given its reach in HitBounds.
  double FromOrigin(float rest_reach) const;
  // How far from its joint a branch's hitboxes can be, given the branch's reach.
  double FromJoint(float rest_reach) const { return double{growth} * (rest_reach + stretch); }

  float travel = 0;     // Metres, of the joints of the trunk.
  float stretch = 0;    // Metres, of the joints of limbs.
  float growth = 1;     // The largest factor of scale.
  float shrinkage = 1;  // The largest divisor of scale.
};

}  // namespace posecast
