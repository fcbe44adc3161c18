// Bounds on where a recipe can put a character's hitboxes and sockets, found without posing it. They hold for every
// recipe, so the broad phase of a hit query never rules out a character that it would hit.
#pragma once

#include "posecast/pose/recipe.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Upper bounds on how far a pose's translations and scales differ from the rest pose, accumulated along any one chain
// of joints. As in HitBounds, a *trunk* joint moves all the hitboxes together, and a *limb* joint moves some relative
// to the others.
struct PoseBounds {
  // Returns the bounds of the recipe's pose. The recipe's libraries must be a world's, since a client's have no clip
  // extents.
  static PoseBounds Of(const Recipe& recipe, const Rig& rig);
  // Returns bounds for any interpolation from pose `a` to pose `b`, and for extrapolation past `b` by up to `overshoot`
  // times their difference.
  static PoseBounds Between(const PoseBounds& a, const PoseBounds& b, double overshoot);

  // Returns the furthest that a hitbox or socket can be from the character's origin in this pose, in metres.
  // `rest_reach` is the same bound for the rest pose, from HitBounds.
  double FromOrigin(float rest_reach) const;
  // Returns the furthest that the hitboxes of a joint and its descendants can be from the joint in this pose, in
  // metres. `rest_reach` is the same bound for the rest pose, from HitBounds::Branch.
  double FromJoint(float rest_reach) const { return double{growth} * (rest_reach + stretch); }

  float travel = 0;     // The summed translations of trunk joints, in metres.
  float stretch = 0;    // The summed translations of limb joints, in metres.
  float growth = 1;     // The largest factor by which a joint is scaled up.
  float shrinkage = 1;  // The largest factor by which a joint is scaled down.
};

}  // namespace posecast
