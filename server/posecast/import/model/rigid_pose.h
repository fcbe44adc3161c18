// Poses in a form that does not depend on a skeleton's joint axes or scales, so that skeletons can be compared.
#pragma once

#include <span>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

inline constexpr glm::dquat kNoTurn{1, 0, 0, 0};
inline constexpr glm::dvec3 kLeftwards{1, 0, 0};
inline constexpr glm::dvec3 kUpwards{0, 1, 0};
inline constexpr glm::dvec3 kForwards{0, 0, 1};

// Where one joint is, in model space.
struct RigidJoint {
  glm::dvec3 position{0.0};
  glm::dquat turn = kNoTurn;  // The rotation from the joint's rest pose to its present one, about the model's axes.
};

// A RigidJoint for each joint of a skeleton.
using RigidPose = std::vector<RigidJoint>;

// Converts between a skeleton's local poses and its rigid poses. The results have the same bits on every machine.
class RigidSkeleton {
 public:
  explicit RigidSkeleton(Skeleton skeleton);

  const Skeleton& skeleton() const { return skeleton_; }
  int size() const { return skeleton_.size(); }
  // Returns the joint's position in the rest pose.
  const glm::dvec3& rest(int joint) const { return rest_[joint].position; }
  const RigidPose& rest_pose() const { return rest_; }

  RigidPose PoseOf(std::span<const Transform> local) const;
  // Returns where `joint` is if it has not moved from its rest pose relative to `anchor`, which is now at `anchor_now`.
  RigidJoint CarriedBy(int joint, int anchor, const RigidJoint& anchor_now) const {
    return {anchor_now.position + anchor_now.turn * (rest(joint) - rest(anchor)), anchor_now.turn};
  }
  // These return the parts of the joint's local transform that put it where `pose` has it.
  glm::dquat LocalRotation(const RigidPose& pose, int joint) const;
  glm::dvec3 LocalTranslation(const RigidPose& pose, int joint) const;

 private:
  // The space of a joint's parent in the rest pose.
  struct ParentSpace {
    glm::dmat3 axes{1.0};
    glm::dquat rotation = kNoTurn;
  };

  Skeleton skeleton_;
  RigidPose rest_;
  std::vector<ParentSpace> parents_;
};

// Returns the rotation of a matrix, without its scale. A matrix that mirrors is negated first.
glm::dquat RotationOf(const glm::dmat3& axes);

// Returns the smallest rotation that takes the direction of `from` to that of `to`, or none if either is zero.
glm::dquat RotationBetween(const glm::dvec3& from, const glm::dvec3& to);

// Returns the rotation about the unit vector `axis` that brings `from` nearest to `to`.
glm::dquat RotationAround(const glm::dvec3& axis, const glm::dvec3& from, const glm::dvec3& to);

// Returns the part of `rotation` that is about the unit vector `axis`.
glm::dquat TwistOf(const glm::dquat& rotation, const glm::dvec3& axis);

// Returns `vector` without its part along the unit vector `axis`.
inline glm::dvec3 Across(const glm::dvec3& axis, const glm::dvec3& vector) {
  return vector - axis * glm::dot(vector, axis);
}

// Returns `vector` with a length of 1, or zero if it is zero.
inline glm::dvec3 DirectionOf(const glm::dvec3& vector) {
  return glm::length(vector) > 0 ? glm::normalize(vector) : vector;
}

// Returns the one of the six axes that is nearest to `direction`.
glm::dvec3 NearestAxis(const glm::dvec3& direction);

}  // namespace posecast
