#include "posecast/import/model/rigid_pose.h"

#include <cmath>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// Returns half a turn about `axis`, which must be a unit vector.
glm::dquat HalfTurnAbout(const glm::dvec3& axis) { return {0, axis}; }

}  // namespace

RigidSkeleton::RigidSkeleton(Skeleton skeleton) : skeleton_(std::move(skeleton)), rest_(size()), parents_(size()) {
  for (int joint = 0; joint < size(); ++joint) {
    const int parent = skeleton_[joint].parent;
    if (parent != kNoJoint) {
      const glm::dmat3 axes = parents_[parent].axes * glm::dmat3(ToMatrix(skeleton_[parent].rest));
      parents_[joint] = {axes, RotationOf(axes)};
    }
    rest_[joint].position = (parent == kNoJoint ? glm::dvec3(0.0) : rest(parent)) +
                            parents_[joint].axes * glm::dvec3(skeleton_[joint].rest.translation);
  }
}

RigidPose RigidSkeleton::PoseOf(std::span<const Transform> local) const {
  POSECAST_ASSERT(std::ssize(local) == size());
  RigidPose pose(size());
  std::vector<double> growths(size());  // Each joint's size, relative to its size at rest.
  for (int joint = 0; joint < size(); ++joint) {
    const auto& [name, parent, at_rest, is_hidden] = skeleton_[joint];
    const RigidJoint above = parent == kNoJoint ? RigidJoint() : pose[parent];
    const double growth = parent == kNoJoint ? 1 : growths[parent];
    const auto& [axes, rotation] = parents_[joint];
    pose[joint].position = above.position + above.turn * (axes * glm::dvec3(local[joint].translation)) * growth;
    pose[joint].turn = glm::normalize(above.turn * rotation * glm::dquat(local[joint].rotation) *
                                      glm::conjugate(rotation * glm::dquat(at_rest.rotation)));
    const double rest_size = glm::length(glm::dvec3(at_rest.scale));
    growths[joint] = rest_size > 0 ? growth * glm::length(glm::dvec3(local[joint].scale)) / rest_size : growth;
  }
  return pose;
}

glm::dquat RigidSkeleton::LocalRotation(const RigidPose& pose, int joint) const {
  const int parent = skeleton_[joint].parent;
  const glm::dquat& space = parents_[joint].rotation;
  const glm::dquat above = parent == kNoJoint ? kNoTurn : pose[parent].turn;
  return glm::normalize(glm::conjugate(above * space) * pose[joint].turn * space *
                        glm::dquat(skeleton_[joint].rest.rotation));
}

glm::dvec3 RigidSkeleton::LocalTranslation(const RigidPose& pose, int joint) const {
  const int parent = skeleton_[joint].parent;
  const RigidJoint above = parent == kNoJoint ? RigidJoint() : pose[parent];
  const glm::dmat3& axes = parents_[joint].axes;
  if (!std::isnormal(glm::determinant(axes))) return skeleton_[joint].rest.translation;
  return glm::inverse(axes) * (glm::conjugate(above.turn) * (pose[joint].position - above.position));
}

glm::dquat RotationOf(const glm::dmat3& axes) {
  const double volume = glm::determinant(axes);
  if (!std::isnormal(volume)) return kNoTurn;
  const glm::dvec3 x = glm::normalize(axes[0]) * std::copysign(1.0, volume);
  const glm::dvec3 y = glm::normalize(Across(x, axes[1])) * std::copysign(1.0, volume);
  return glm::normalize(glm::quat_cast(glm::dmat3(x, y, glm::cross(x, y))));
}

glm::dquat RotationBetween(const glm::dvec3& from, const glm::dvec3& to) {
  const double lengths = glm::length(from) * glm::length(to);
  if (!std::isnormal(lengths)) return kNoTurn;
  const double w = lengths + glm::dot(from, to);
  if (w > 1e-12 * lengths) return glm::normalize(glm::dquat(w, glm::cross(from, to)));
  const glm::dvec3 direction = glm::normalize(from);
  return HalfTurnAbout(glm::normalize(Across(direction, std::abs(direction.z) < 0.9 ? kForwards : kUpwards)));
}

glm::dquat RotationAround(const glm::dvec3& axis, const glm::dvec3& from, const glm::dvec3& to) {
  const glm::dvec3 start = DirectionOf(Across(axis, from));
  const glm::dvec3 end = DirectionOf(Across(axis, to));
  return glm::dot(start, end) < -1 + 1e-12 ? HalfTurnAbout(axis) : RotationBetween(start, end);
}

glm::dquat TwistOf(const glm::dquat& rotation, const glm::dvec3& axis) {
  const glm::dquat twist(rotation.w, axis * glm::dot(glm::dvec3(rotation.x, rotation.y, rotation.z), axis));
  return glm::length(twist) > 1e-9 ? glm::normalize(twist) : kNoTurn;
}

glm::dvec3 NearestAxis(const glm::dvec3& direction) {
  const glm::dvec3 size = glm::abs(direction);
  const int axis = size.y >= size.x && size.y >= size.z ? 1 : (size.z >= size.x ? 2 : 0);
  glm::dvec3 nearest(0.0);
  nearest[axis] = direction[axis] < 0 ? -1 : 1;
  return nearest;
}

}  // namespace posecast
