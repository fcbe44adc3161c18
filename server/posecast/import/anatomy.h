#pragma once

#include <vector>

#include "posecast/rig/rig.h"

namespace posecast {

// Guesses a ragdoll from the shape of a skeleton, and from how its clips move it. It reads no names.
class Anatomy {
 public:
  explicit Anatomy(const Rig& rig);

  // Those that should have a body: the ends of limbs, the joints where they meet, and the long bones between.
  std::vector<int> ChooseJoints() const;
  // Takes a shape for each body, by joint. Gives them their parents and limits, but no mass.
  std::vector<RagdollBody> Join(std::vector<Hitbox> shapes) const;

  // Metres in one of the joint's own units, at rest.
  double UnitOf(int joint) const { return glm::length(glm::dvec3(rest_[joint][0])); }

 private:
  // Each body's joint's rotation in model space: in the rest pose, and then throughout the clips.
  using Habits = std::vector<std::vector<glm::dquat>>;
  enum class Role : uint8_t { kSpine, kBall, kHinge, kEnd };

  glm::dvec3 At(int joint) const { return rest_[joint][3]; }
  glm::dvec3 MiddleOf(const Hitbox& shape) const { return rest_[shape.joint] * glm::vec4(shape.offset.translation, 1); }
  std::vector<RagdollBody> Link(std::vector<Hitbox> shapes) const;
  std::vector<int> ThinLimb(std::vector<int> chain) const;
  std::vector<int> ThinSpine(const std::vector<int>& chain) const;
  Habits HabitsOf(std::span<const RagdollBody> bodies) const;
  Role RoleOf(std::span<const RagdollBody> bodies, int body) const;
  JointLimits LimitsOf(std::span<const RagdollBody> bodies, int body, const Habits& habits) const;

  const Rig& rig_;
  std::vector<glm::mat4> rest_;
  double size_ = 0;
};

}  // namespace posecast
