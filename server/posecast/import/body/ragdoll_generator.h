// Generates a ragdoll for a rig that does not describe its own: which joints get bodies, how those connect, and their
// limits.
#pragma once

#include <vector>

#include "posecast/import/body/body_parts.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Guesses a ragdoll from the shape of a body, and from how its clips move it.
class RagdollGenerator {
 public:
  // The rig and the skin must outlive this object.
  RagdollGenerator(const Rig& rig, const BodySkin& skin);

  // Returns the joints that should have a body, ascending: the ends of limbs, the joints where limbs meet, and the long
  // bones between.
  std::vector<int> ChooseJoints() const;
  // Makes a body of each shape, with its parent and its limits but no mass. The shapes must be sorted by joint.
  std::vector<RagdollBody> MakeBodies(std::vector<Hitbox> shapes) const;

  // Returns the metres in one unit of the shape's radius and half extents, at rest.
  double MetresPerUnit(const Hitbox& shape) const {
    return glm::length(glm::dvec3((rest_[shape.joint] * shape.offset)[0]));
  }

 private:
  // For each body, its joint's rotation in model space: first in the rest pose, and then at samples throughout the
  // clips.
  using JointRotations = std::vector<std::vector<glm::dquat>>;
  // The kind of joint that ties a body to its parent. In a limb, a ball is followed by a hinge and then by an end.
  enum class Role : uint8_t { kSpine, kBall, kHinge, kEnd };

  glm::dvec3 RestPosition(int joint) const { return rest_[joint][3]; }
  glm::dvec3 CentreOf(const Hitbox& shape) const { return rest_[shape.joint] * glm::vec4(shape.offset.translation, 1); }
  std::vector<RagdollBody> AssignParents(std::vector<Hitbox> shapes) const;
  bool IsDigit(int joint) const;
  bool StartsWithCollarBone(std::span<const int> limb) const;
  std::vector<int> ChooseLimbJoints(std::vector<int> chain) const;
  std::vector<int> ChooseSpineJoints(const std::vector<int>& chain) const;
  JointRotations SampleRotations(std::span<const RagdollBody> bodies) const;
  Role RoleOf(std::span<const RagdollBody> bodies, int body) const;
  JointLimits LimitsOf(std::span<const RagdollBody> bodies, int body, const JointRotations& rotations) const;

  const Rig& rig_;
  const BodySkin& skin_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  double size_ = 0;  // The distance from joint 0 to the furthest joint of the body, in metres.
};

}  // namespace posecast
