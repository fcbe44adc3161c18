#include "posecast/demo/mannequin/controls.h"

#include <algorithm>
#include <cmath>

namespace posecast::mannequin {
namespace {

void SetModelRotation(Pose& pose, Joint joint, const glm::quat& rotation) {
  pose[joint].rotation = glm::normalize(glm::inverse(InModelSpace(pose, ParentOf(joint)).rotation) * rotation);
}

// The angle between sides `a` and `b` of a triangle, in radians. Flat if the sides cannot meet.
float CornerAngle(float a, float b, float opposite) {
  return std::acos(std::clamp((a * a + b * b - opposite * opposite) / (2 * a * b), -1.0f, 1.0f));
}

// Two-bone IK. The middle joint's X is kept as near to `hinge` as it can be, which unlike a pole vector does not flip
// when the limb swings through a half turn. `fold` is 1 for a knee and -1 for an elbow.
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
  SetModelRotation(pose, upper, straight * Turn({-fold * lead, 0, 0}));
  pose[lower].rotation = Turn({fold * bend, 0, 0});
  SetModelRotation(pose, end, target.rotation);
}

void SolveLeg(Pose& pose, Side side, const FootControl& foot) {
  const Transform flat{foot.position, Turn({0, foot.yaw, 0})};
  const glm::vec3 pivot = foot.pitch > 0 ? kBall : kHeel;
  const Transform ankle = flat * Transform{pivot, Turn({foot.pitch, 0, 0})} * Transform{kAnkle - pivot};
  PlaceLimb(pose, On(side, kFootL), ankle, flat.rotation * glm::vec3(1, 0, 0), 1);

  // The toes lie flat on the ground, and straighten as they leave it.
  const float pressed = 1 - glm::smoothstep(0.0f, 0.12f, foot.position.y);
  pose[On(side, kToeL)].rotation = Turn({-std::max(foot.pitch, 0.0f) * pressed, 0, 0});
}

void SolveArm(Pose& pose, Side side, const ArmControl& arm, float shrug) {
  const float out = Outward(side);
  // The collarbone rolls forward with the swing, and lifts once the arm is raised.
  const float lift = shrug + 14 * glm::smoothstep(60.0f, 170.0f, arm.swing);
  const glm::quat collarbone = Turn({0, -out * 0.1f * std::min(arm.swing, 90.0f), out * lift});
  pose[On(side, kShoulderL)].rotation = collarbone;
  pose[On(side, kUpperArmL)].rotation = glm::inverse(collarbone) * Turn({0, 0, out * arm.spread}) *
                                        Turn({-arm.swing, 0, 0}) * Turn({0, -out * arm.twist, 0});
  pose[On(side, kForearmL)].rotation = Turn({-arm.elbow, 0, 0});
  pose[On(side, kHandL)].rotation = Turn({-arm.wrist, 0, 0});
  pose[On(side, kFingersL)].rotation = Turn({0, 0, -out * 72 * arm.fist});
  pose[On(side, kFingertipsL)].rotation = Turn({0, 0, -out * 95 * arm.fist});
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
  pose[kHips].rotation = Turn(controls.hips_turn);
  pose[kSpine].rotation = Turn(0.45f * controls.torso_turn);
  pose[kChest].rotation = glm::inverse(pose[kSpine].rotation) * Turn(controls.torso_turn);
  pose[kNeck].rotation = Turn(0.5f * controls.head_turn);
  pose[kHead].rotation = glm::inverse(pose[kNeck].rotation) * Turn(controls.head_turn);
  for (const Side side : kSides) {
    SolveLeg(pose, side, controls.feet[side]);
    SolveArm(pose, side, controls.arms[side], controls.shrug);
  }
  return pose;
}

void PlaceHand(Pose& pose, Side side, const Transform& hand, float flare) {
  const glm::quat chest = InModelSpace(pose, kChest).rotation;
  PlaceLimb(pose, On(side, kHandL), hand, chest * Turn({0, 0, Outward(side) * flare}) * glm::vec3(1, 0, 0), -1);
}

}  // namespace posecast::mannequin
