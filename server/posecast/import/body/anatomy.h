#pragma once

#include <vector>

#include "posecast/import/body/body_parts.h"
#include "posecast/import/body/body_skin.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Guesses a ragdoll from the shape of a body, and from how its clips move it.
class Anatomy {
 public:
  // Both must outlive it.
  Anatomy(const Rig& rig, const BodySkin& skin);

  // Those that should have a body: the ends of limbs, the joints where they meet, and the long bones between.
  std::vector<int> ChooseJoints() const;
  // Takes a shape for each body, by joint. Gives them their parents and limits, but no mass.
  std::vector<RagdollBody> Join(std::vector<Hitbox> shapes) const;

  // Returns the metres in one unit of the shape's radius and half extents, at rest.
  double UnitOf(const Hitbox& shape) const { return glm::length(glm::dvec3((rest_[shape.joint] * shape.offset)[0])); }

 private:
  // Each body's joint's rotation in model space: in the rest pose, and then throughout the clips.
  using Habits = std::vector<std::vector<glm::dquat>>;
  enum class Role : uint8_t { kSpine, kBall, kHinge, kEnd };

  glm::dvec3 At(int joint) const { return rest_[joint][3]; }
  glm::dvec3 MiddleOf(const Hitbox& shape) const { return rest_[shape.joint] * glm::vec4(shape.offset.translation, 1); }
  std::vector<RagdollBody> Link(std::vector<Hitbox> shapes) const;
  bool IsDigit(int joint) const;
  bool StartsWithCollarBone(std::span<const int> limb) const;
  std::vector<int> ThinLimb(std::vector<int> chain) const;
  std::vector<int> ThinSpine(const std::vector<int>& chain) const;
  Habits HabitsOf(std::span<const RagdollBody> bodies) const;
  Role RoleOf(std::span<const RagdollBody> bodies, int body) const;
  JointLimits LimitsOf(std::span<const RagdollBody> bodies, int body, const Habits& habits) const;

  const Rig& rig_;
  const BodySkin& skin_;
  BodyParts parts_;
  std::vector<glm::mat4> rest_;
  double size_ = 0;
};

}  // namespace posecast
