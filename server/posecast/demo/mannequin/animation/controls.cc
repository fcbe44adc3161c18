#include "posecast/demo/mannequin/animation/controls.h"

#include <algorithm>
#include <cmath>

namespace posecast::mannequin {
namespace {

// Sets the local rotation of `joint` so that its model-space rotation is `rotation`.
void SetModelRotation(Pose& pose, Joint joint, const glm::quat& rotation) {
  pose[joint].rotation = glm::normalize(glm::inverse(InModelSpace(pose, ParentOf(joint)).rotation) * rotation);
}

// Returns the angle between sides `a` and `b` of a triangle whose third side is `opposite`, in radians. If the three
// lengths cannot form a triangle, the result is clamped to 0 or pi.
float CornerAngle(float a, float b, float opposite) {
  return std::acos(std::clamp((a * a + b * b - opposite * opposite) / (2 * a * b), -1.0f, 1.0f));
}

// Solves two-bone IK, so that the joint `end` has the transform `target` in model space. The middle joint's X axis is
// kept as near to `hinge` as it can be. Unlike a pole vector, that does not flip when the limb swings through a half
// turn. `fold` is 1 for a knee and -1 for an elbow.
void PlaceLimb(Pose& pose, Joint end, const Transform& target, const glm::vec3& hinge, float fold) {
  const Joint lower = ParentOf(end);
  const Joint upper = ParentOf(lower);
  const float upper_length = glm::length(pose[lower].translation);
  const float lower_length = glm::length(pose[end].translation);
  const glm::vec3 span = InModelSpace(pose, upper).translation - target.translation;
  const float distance = glm::length(span);

  const glm::vec3 y = span / distance;
  const glm::vec3 z = glm::normalize(glm::cross(hinge, y));
  const glm::quat straight = glm::quat_cast(glm::mat3(glm::cross(y, z), y, z));
  const float lead = glm::degrees(CornerAngle(upper_length, distance, lower_length));
  const float bend = 180 - glm::degrees(CornerAngle(upper_length, lower_length, distance));
  SetModelRotation(pose, upper, straight * EulerRotation({-fold * lead, 0, 0}));
  pose[lower].rotation = EulerRotation({fold * bend, 0, 0});
  SetModelRotation(pose, end, target.rotation);
}

// Rolls the foot about its ball or heel, solves IK for the leg, and bends the toes.
void SolveLeg(Pose& pose, Side side, const FootControl& foot) {
  const Transform flat{foot.position, EulerRotation({0, foot.yaw, 0})};
  const glm::vec3 pivot = foot.pitch > 0 ? kBall : kHeel;
  const Transform ankle = flat * Transform{pivot, EulerRotation({foot.pitch, 0, 0})} * Transform{kAnkle - pivot};
  PlaceLimb(pose, OnSide(side, kFootL), ankle, flat.rotation * glm::vec3(1, 0, 0), 1);

  // The toes lie flat on the ground, and straighten as they leave it.
  const float pressed = 1 - glm::smoothstep(0.0f, 0.12f, foot.position.y);
  pose[OnSide(side, kToeL)].rotation = EulerRotation({-std::max(foot.pitch, 0.0f) * pressed, 0, 0});
}

// Sets the rotations of one arm's joints, from collarbone to fingertips. `shrug` lifts the collarbone, in degrees.
void SolveArm(Pose& pose, Side side, const ArmControl& arm, float shrug) {
  const float out = Outward(side);
  // The collarbone rolls forward with the swing, and lifts once the arm is raised.
  const float lift = shrug + 14 * glm::smoothstep(60.0f, 170.0f, arm.swing);
  const glm::quat collarbone = EulerRotation({0, -out * 0.1f * std::min(arm.swing, 90.0f), out * lift});
  pose[OnSide(side, kShoulderL)].rotation = collarbone;
  pose[OnSide(side, kUpperArmL)].rotation = glm::inverse(collarbone) * EulerRotation({0, 0, out * arm.spread}) *
                                            EulerRotation({-arm.swing, 0, 0}) * EulerRotation({0, -out * arm.twist, 0});
  pose[OnSide(side, kForearmL)].rotation = EulerRotation({-arm.elbow, 0, 0});
  pose[OnSide(side, kHandL)].rotation = EulerRotation({-arm.wrist, 0, 0});
  pose[OnSide(side, kFingersL)].rotation = EulerRotation({0, 0, -out * 72 * arm.fist});
  pose[OnSide(side, kFingertipsL)].rotation = EulerRotation({0, 0, -out * 95 * arm.fist});
}

}  // namespace

Controls Stance() {
  constexpr ArmControl kHanging{.swing = -4, .spread = 8, .twist = 18, .elbow = 18, .fist = 0.3f};
  return {
      .hips = {0, -0.006f, 0.015f},
      .arms = {kHanging, kHanging},
      .feet = {{{.position = {0.135f, 0, 0}, .yaw = 9}, {.position = {-0.135f, 0, 0}, .yaw = -9}}},
  };
}

Pose Solve(const Controls& controls) {
  Pose pose = RestPose();
  pose[kRoot].translation.z = controls.travel;
  pose[kHips].translation += controls.hips - pose[kRoot].translation;
  pose[kHips].rotation = EulerRotation(controls.hips_turn);
  pose[kSpine].rotation = EulerRotation(0.45f * controls.torso_turn);
  pose[kChest].rotation = glm::inverse(pose[kSpine].rotation) * EulerRotation(controls.torso_turn);
  pose[kNeck].rotation = EulerRotation(0.5f * controls.head_turn);
  pose[kHead].rotation = glm::inverse(pose[kNeck].rotation) * EulerRotation(controls.head_turn);
  for (const Side side : kSides) {
    SolveLeg(pose, side, controls.feet[side]);
    SolveArm(pose, side, controls.arms[side], controls.shrug);
  }
  return pose;
}

void PlaceHand(Pose& pose, Side side, const Transform& hand, float flare) {
  const glm::quat chest = InModelSpace(pose, kChest).rotation;
  PlaceLimb(pose, OnSide(side, kHandL), hand, chest * EulerRotation({0, 0, Outward(side) * flare}) * glm::vec3(1, 0, 0),
            -1);
}

void PressPalms(Pose& pose, const glm::vec3& left, float weight) {
  constexpr float kWristHeight = 0.052f;
  Pose pressed = pose;
  for (const Side side : kSides) {
    const glm::quat palm_down = EulerRotation({0, 0, Outward(side) * 90}) * EulerRotation({-90, 0, 0});
    PlaceHand(pressed, side, {{Outward(side) * left.x, left.y + kWristHeight, left.z}, palm_down}, 0);
    for (const Joint each : {kUpperArmL, kForearmL, kHandL}) {
      const Joint joint = OnSide(side, each);
      pose[joint].rotation = glm::slerp(pose[joint].rotation, pressed[joint].rotation, weight);
    }
  }
}

}  // namespace posecast::mannequin
