// The mannequin's joints. Metres, +Y up; it faces +Z and its left is +X.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

namespace posecast::mannequin {

// Parents come first. A limb runs down its joint's -Y and hinges about its X.
enum Joint : std::uint8_t {
  // clang-format off
  kRoot, kHips, kSpine, kChest, kNeck, kHead,
  kShoulderL, kUpperArmL, kForearmL, kHandL, kFingersL, kFingertipsL, kThighL, kShinL, kFootL, kToeL,
  kShoulderR, kUpperArmR, kForearmR, kHandR, kFingersR, kFingertipsR, kThighR, kShinR, kFootR, kToeR,
  kSword, kPistol, kMagazine,
  kJointCount,
  // clang-format on
};

enum Side : std::uint8_t { kLeft, kRight };
inline constexpr std::array kSides = {kLeft, kRight};

// The joint on `side` that corresponds to the joint `left`.
constexpr Joint On(Side side, Joint left) { return static_cast<Joint>(left + side * (kShoulderR - kShoulderL)); }

// The sign of x on `side`.
constexpr float Outward(Side side) { return side == kLeft ? 1.0f : -1.0f; }

// The points that a foot rolls over, from the ground under its ankle.
inline constexpr glm::vec3 kAnkle(0, 0.08f, 0);
inline constexpr glm::vec3 kHeel(0, 0, -0.06f);
inline constexpr glm::vec3 kBall(0, 0.022f, 0.13f);

// glTF cannot hide part of a mesh, so a prop that is not in use shrinks into the hand. Not to 0, which has no inverse.
inline constexpr float kStowedScale = 0.01f;

struct Transform {
  glm::vec3 translation{0};
  glm::quat rotation{1, 0, 0, 0};
  float scale = 1;
};

glm::vec3 operator*(const Transform& transform, const glm::vec3& point);
Transform operator*(const Transform& parent, const Transform& child);
Transform Inverse(const Transform& transform);
glm::mat4 ToMatrix(const Transform& transform);

// A rotation from degrees about X (pitch), Y (yaw) and Z (roll). Positive angles lean forward, turn left and lean
// right. Roll applies first and yaw last.
glm::quat Turn(const glm::vec3& degrees);

// Each joint in its parent's space.
using Pose = std::array<Transform, kJointCount>;

std::string_view NameOf(Joint joint);
Joint ParentOf(Joint joint);  // The root is its own parent.

// An A-pose with the props stowed. The mesh is bound in it.
Pose RestPose();

Transform InModelSpace(const Pose& pose, Joint joint);

}  // namespace posecast::mannequin
