// Generates a ragdoll for a rig that does not describe its own: which joints get bodies, how the bodies connect, and
// their limits.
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
  // Makes a ragdoll body from each of `shapes`, and sets its parent and its limits but not its mass. The shapes must be
  // sorted by joint.
  std::vector<RagdollBody> MakeBodies(std::vector<Hitbox> shapes) const;

  // Returns the metres in one unit of the shape's radius and half extents, at rest.
  double MetresPerUnit(const Hitbox& shape) const {
    return glm::length(glm::dvec3((rest_[shape.joint] * shape.offset)[0]));
  }

 private:
  // For each body, its joint's rotation in model space: first in the rest pose, and then at samples throughout the
  // clips.
  using JointRotations = std::vector<std::vector<glm::dquat>>;
  // The kind of joint that ties a body to its parent. A limb has a ball (shoulder or hip), a hinge (elbow or knee), and
  // then an end (wrist or ankle).
  enum class Role : uint8_t { kSpine, kBall, kHinge, kEnd };

  glm::dvec3 RestPosition(int joint) const { return rest_[joint][3]; }
  // Returns the centre of `shape` in model space, at rest.
  glm::dvec3 CentreOf(const Hitbox& shape) const { return rest_[shape.joint] * glm::vec4(shape.offset.translation, 1); }
  // Makes a body from each of `shapes`, and links the bodies into one tree.
  std::vector<RagdollBody> AssignParents(std::vector<Hitbox> shapes) const;
  // Whether `joint` is part of a finger or a toe.
  bool IsDigit(int joint) const;
  // Whether `limb`, a chain of joints from the trunk outwards, is an arm that starts with a collar bone.
  bool StartsWithCollarBone(std::span<const int> limb) const;
  // Returns up to three joints of a limb's `chain` to give bodies to, such as the shoulder, the elbow and the wrist.
  std::vector<int> ChooseLimbJoints(std::vector<int> chain) const;
  // Returns the joints of a spine's or a tail's `chain` to give bodies to, spaced so that no body is too short.
  std::vector<int> ChooseSpineJoints(const std::vector<int>& chain) const;
  // Samples the rotation of each body's joint, at rest and throughout the clips.
  JointRotations SampleRotations(std::span<const RagdollBody> bodies) const;
  // Returns the kind of joint that ties `body` to its parent.
  Role RoleOf(std::span<const RagdollBody> bodies, int body) const;
  // Returns the angle limits between `body` and its parent, from the `rotations` that the clips give them.
  JointLimits LimitsOf(std::span<const RagdollBody> bodies, int body, const JointRotations& rotations) const;

  const Rig& rig_;
  const BodySkin& skin_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  double size_ = 0;  // The distance from joint 0 to the furthest joint of the body, in metres.
};

}  // namespace posecast
