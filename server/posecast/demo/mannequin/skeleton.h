// The mannequin's skeleton, and the transforms that pose it. Units are metres, and +Y is up. The mannequin faces +Z,
// and its left is +X.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

namespace posecast::mannequin {

// The joints, with parents before their children. A limb extends along its joint's -Y axis, and hinges about its X.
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

// Returns the joint on `side` that corresponds to the left-hand joint `left`.
constexpr Joint OnSide(Side side, Joint left) { return static_cast<Joint>(left + side * (kShoulderR - kShoulderL)); }

// Returns the sign of x on `side`: 1 on the left, and -1 on the right.
constexpr float Outward(Side side) { return side == kLeft ? 1.0f : -1.0f; }

// The points that a foot pivots about, as offsets from the ground under its ankle.
inline constexpr glm::vec3 kAnkle(0, 0.08f, 0);
inline constexpr glm::vec3 kHeel(0, 0, -0.06f);
inline constexpr glm::vec3 kBall(0, 0.022f, 0.13f);

// glTF cannot hide part of a mesh, so a prop that is not in use shrinks to this scale, inside the hand. A scale of 0
// would have no inverse.
inline constexpr float kStowedScale = 0.01f;

// A translation, a rotation and a uniform scale.
struct Transform {
  glm::vec3 translation{0};
  glm::quat rotation{1, 0, 0, 0};
  float scale = 1;
};

// These two transform a point, and compose two transforms, as matrix multiplication would.
glm::vec3 operator*(const Transform& transform, const glm::vec3& point);
Transform operator*(const Transform& parent, const Transform& child);
Transform Inverse(const Transform& transform);
glm::mat4 ToMatrix(const Transform& transform);

// Converts Euler angles about X (pitch), Y (yaw) and Z (roll) to a quaternion. Positive angles lean forward, turn left
// and lean right. Roll applies first, and yaw last.
glm::quat EulerRotation(const glm::vec3& degrees);

// The transform of each joint in its parent's space.
using Pose = std::array<Transform, kJointCount>;

std::string_view NameOf(Joint joint);
Joint ParentOf(Joint joint);  // The root is its own parent.

// Returns the pose in which the mesh is bound: an A-pose, with the props hidden.
Pose RestPose();

// Returns the joint's transform in model space.
Transform InModelSpace(const Pose& pose, Joint joint);

}  // namespace posecast::mannequin
