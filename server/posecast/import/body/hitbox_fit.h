// Fits capsules to a character's body, for its hitboxes and its ragdoll.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/body/body_skin.h"

namespace posecast {

// Returns a capsule whose axis runs between `from` and `to`, which are in its joint's space.
Hitbox CapsuleBetween(const glm::dvec3& from, const glm::dvec3& to, double radius);

// Returns a capsule for each joint that has a large part of the body, named after that joint. Small parts, such as
// fingers, count towards the joint above them. Without a mesh, it guesses from the lengths of the bones. If `joints` is
// not empty, only those joints get a capsule.
std::vector<Hitbox> FitHitboxes(const Skeleton& skeleton, const BodySkin& skin, std::span<const int> joints = {});

// Fits capsules from the bones alone. `skin` is used only to skip the joints of props and rigging aids.
std::vector<Hitbox> FitHitboxesToBones(const Skeleton& skeleton, const BodySkin& skin);

}  // namespace posecast
