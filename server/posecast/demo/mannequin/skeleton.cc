#include "posecast/demo/mannequin/skeleton.h"

#include <glm/gtc/matrix_transform.hpp>

namespace posecast::mannequin {
namespace {

// A joint's name, parent and rest transform. `turn` is the rotation in degrees, as for EulerRotation.
struct Bone {
  std::string_view name;
  Joint parent = kRoot;
  glm::vec3 offset{0};
  glm::vec3 turn{0};
  float scale = 1;
};

// Where props are held: the middle of the right fist, in the hand's space. A prop's handle runs along the prop's Y
// axis, and the prop points along its Z.
constexpr glm::vec3 kGrip(0.026f, -0.088f, 0);

constexpr std::array<Bone, kJointCount> kBones = {{
    {"root", kRoot},
    {"hips", kRoot, {0, 0.98f, 0}},
    {"spine", kHips, {0, 0.09f, 0}},
    {"chest", kSpine, {0, 0.15f, 0}},
    {"neck", kChest, {0, 0.29f, -0.015f}},
    {"head", kNeck, {0, 0.09f, 0.012f}},

    {"shoulder_l", kChest, {0.03f, 0.23f, -0.01f}},
    {"upper_arm_l", kShoulderL, {0.17f, -0.01f, 0}, {0, 0, 40}},
    {"forearm_l", kUpperArmL, {0, -0.29f, 0}, {-10, 0, 0}},
    {"hand_l", kForearmL, {0, -0.26f, 0}},
    {"fingers_l", kHandL, {0, -0.098f, 0}},
    {"fingertips_l", kFingersL, {0, -0.044f, 0}},
    {"thigh_l", kHips, {0.092f, -0.04f, 0}},
    {"shin_l", kThighL, {0, -0.43f, 0}},
    {"foot_l", kShinL, {0, -0.43f, 0}},
    {"toe_l", kFootL, {0, kBall.y - kAnkle.y, kBall.z}},

    {"shoulder_r", kChest, {-0.03f, 0.23f, -0.01f}},
    {"upper_arm_r", kShoulderR, {-0.17f, -0.01f, 0}, {0, 0, -40}},
    {"forearm_r", kUpperArmR, {0, -0.29f, 0}, {-10, 0, 0}},
    {"hand_r", kForearmR, {0, -0.26f, 0}},
    {"fingers_r", kHandR, {0, -0.098f, 0}},
    {"fingertips_r", kFingersR, {0, -0.044f, 0}},
    {"thigh_r", kHips, {-0.092f, -0.04f, 0}},
    {"shin_r", kThighR, {0, -0.43f, 0}},
    {"foot_r", kShinR, {0, -0.43f, 0}},
    {"toe_r", kFootR, {0, kBall.y - kAnkle.y, kBall.z}},

    {"sword", kHandR, kGrip, {110, 0, 0}, kStowedScale},
    {"pistol", kHandR, kGrip, {90, 0, 0}, kStowedScale},
    {"magazine", kPistol},
}};

}  // namespace

glm::vec3 operator*(const Transform& transform, const glm::vec3& point) {
  return transform.translation + transform.rotation * (transform.scale * point);
}

Transform operator*(const Transform& parent, const Transform& child) {
  return {parent * child.translation, parent.rotation * child.rotation, parent.scale * child.scale};
}

Transform Inverse(const Transform& transform) {
  const glm::quat rotation = glm::inverse(transform.rotation);
  return {rotation * -transform.translation / transform.scale, rotation, 1 / transform.scale};
}

glm::mat4 ToMatrix(const Transform& transform) {
  return glm::scale(glm::translate(glm::mat4(1), transform.translation) * glm::mat4_cast(transform.rotation),
                    glm::vec3(transform.scale));
}

glm::quat EulerRotation(const glm::vec3& degrees) {
  const glm::vec3 angles = glm::radians(degrees);
  return glm::angleAxis(angles.y, glm::vec3(0, 1, 0)) * glm::angleAxis(angles.x, glm::vec3(1, 0, 0)) *
         glm::angleAxis(angles.z, glm::vec3(0, 0, 1));
}

std::string_view NameOf(Joint joint) { return kBones[joint].name; }

Joint ParentOf(Joint joint) { return kBones[joint].parent; }

Pose RestPose() {
  Pose pose;
  for (int i = 0; i < kJointCount; ++i) pose[i] = {kBones[i].offset, EulerRotation(kBones[i].turn), kBones[i].scale};
  return pose;
}

Transform InModelSpace(const Pose& pose, Joint joint) {
  return joint == kRoot ? pose[kRoot] : InModelSpace(pose, ParentOf(joint)) * pose[joint];
}

}  // namespace posecast::mannequin
