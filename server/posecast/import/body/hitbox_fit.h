// Fitting capsules to a character's body.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/body/body_skin.h"

namespace posecast {

// A capsule from one point to another in the joint's space.
Hitbox CapsuleBetween(const glm::dvec3& from, const glm::dvec3& to, double radius);

// A capsule for each joint that has a large part of the body, named after it. Small ones, such as fingers, count
// towards the joint above them. Without a mesh, it guesses from the lengths of the bones.
// If `joints` are given, only they get one.
std::vector<Hitbox> FitHitboxes(const Skeleton& skeleton, const BodySkin& skin, std::span<const int> joints = {});

// Fits capsules as if there were no mesh. The skin only says which joints are helpers.
std::vector<Hitbox> FitHitboxesToBones(const Skeleton& skeleton, const BodySkin& skin);

}  // namespace posecast
