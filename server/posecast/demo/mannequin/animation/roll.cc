#include "posecast/demo/mannequin/animation/roll.h"

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

namespace posecast::mannequin {
namespace {

constexpr float kRollDistance = 3;   // How far the root travels, in metres.
constexpr float kRollDive = 0.333f;  // When the feet leave the ground, in seconds.
constexpr float kRollFeetDown = 1;   // When they land again.

// Returns the control rig's values `t` seconds into the roll. RollAt then adjusts the legs, the hands and the height.
Controls RollControlsAt(float t) {
  Controls c = Stance();
  c.travel = Curve(t, {{0, 0},
                       {0.2f, 0.2f},
                       {kRollDive, 0.62f},
                       {0.6f, 1.62f},
                       {0.85f, 2.36f},
                       {kRollFeetDown, 2.68f},
                       {1.2f, 2.88f},
                       {1.6f, kRollDistance}});
  c.hips.z += c.travel;
  c.hips.y += Curve(t, {{0, 0},
                        {0.2f, -0.26f},
                        {kRollDive, -0.19f},
                        {0.46f, -0.08f},
                        {0.6f, -0.38f},
                        {0.85f, -0.82f},
                        {kRollFeetDown, -0.7f},
                        {1.2f, -0.42f},
                        {1.6f, 0}});
  c.hips_turn.x = Curve(t, {{0, 0},
                            {0.2f, 42},
                            {kRollDive, 76},
                            {0.47f, 116},
                            {0.6f, 168},
                            {0.85f, 292},
                            {kRollFeetDown, 356},
                            {1.2f, 392},
                            {1.6f, 360}});
  c.torso_turn.x =
      Curve(t, {{0, 0}, {0.2f, 18}, {kRollDive, 16}, {0.6f, 66}, {kRollFeetDown, 58}, {1.25f, 22}, {1.6f, 0}});
  c.head_turn.x = Curve(t, {{0, 0}, {0.27f, -26}, {0.55f, 58}, {0.85f, 45}, {1.2f, -24}, {1.6f, 0}});
  for (const Side side : kSides) {
    ArmControl& arm = c.arms[side];
    arm.swing +=
        Curve(t, {{0, 0}, {0.1f, 14}, {0.35f, 135}, {0.5f, 125}, {0.65f, 95}, {0.85f, 52}, {1.1f, 76}, {1.6f, 0}});
    arm.spread += Curve(t, {{0, 0}, {0.37f, -16}, {0.55f, -16}, {0.8f, 36}, {1.1f, 42}, {1.6f, 0}});
    arm.elbow += Curve(
        t,
        {{0, 0}, {0.2f, 45}, {0.34f, 20}, {0.5f, 115}, {0.65f, 100}, {0.85f, 48}, {1.1f, 26}, {1.3f, 32}, {1.6f, 0}});
    arm.twist += Curve(t, {{0.55f, 0}, {0.8f, -45}, {1.1f, -35}, {1.6f, 0}});
    arm.fist *= Curve(t, {{0.2f, 1}, {0.35f, 0}, {0.65f, 0}, {0.8f, 1}});
    c.feet[side].position.z = t < 0.6f ? 0 : kRollDistance;
    c.feet[side].pitch = Curve(t, {{0.12f, 0}, {0.37f, 68}, {0.6f, 68}, {0.7f, -20}, {0.95f, -20}, {1.1f, 0}});
  }
  return c;
}

// Tucks the legs in, `t` seconds into the roll. In the air they follow the hips, so they are posed by joint angles and
// not by IK.
void TuckLegs(Pose& pose, float t) {
  const float weight = Curve(t, {{kRollDive, 0}, {0.42f, 1}, {0.88f, 1}, {kRollFeetDown, 0}});
  for (const Side side : kSides) {
    const float own_t = side == kLeft ? t : t - 0.03f;
    const float thigh = Curve(own_t, {{kRollDive, -50}, {0.45f, -42}, {0.75f, -112}, {kRollFeetDown, -125}});
    const float knee = Curve(own_t, {{kRollDive, 25}, {0.45f, 35}, {0.75f, 118}, {kRollFeetDown, 128}});
    const float ankle = Curve(own_t, {{0.45f, 35}, {0.9f, 0}});
    const auto bend = [&](Joint left, const glm::vec3& turn) {
      glm::quat& rotation = pose[OnSide(side, left)].rotation;
      rotation = glm::slerp(rotation, EulerRotation(turn), weight);
    };
    bend(kThighL, {thigh, Outward(side) * 9, 0});
    bend(kShinL, {knee, 0, 0});
    bend(kFootL, {ankle, 0, 0});
    bend(kToeL, {0, 0, 0});
  }
}

// Puts the palms on the ground ahead of the dive, and keeps them there while the shoulders come down between them.
void BraceHands(Pose& pose, float t) {
  const float weight = Curve(t, {{0.34f, 0}, {0.46f, 1}, {0.57f, 1}, {0.7f, 0}});
  PressPalms(pose, {0.27f, Curve(t, {{0.55f, 0}, {0.66f, 0.248f}}), 1.46f}, weight);
}

// Returns the pose `t` seconds into the roll, with the hips raised or lowered so that `body` rolls on the ground.
Pose RollAt(const Mesh& body, float t) {
  Pose pose = Solve(RollControlsAt(t));
  if (t <= kRollDive || t >= kRollFeetDown) return pose;
  TuckLegs(pose, t);
  BraceHands(pose, t);
  // The curled body is not round, so the height that keeps it on the ground is measured from the mesh rather than
  // keyed.
  const float clearance = LowestPoint(body, pose);
  const float rolling = Curve(t, {{0.48f, 0}, {0.6f, 1}, {0.88f, 1}, {kRollFeetDown, 0}});
  pose[kHips].translation.y -= clearance < 0 ? clearance : rolling * clearance;
  return pose;
}

}  // namespace

Clip Roll(const Mesh& body) {
  return Bake("Roll", 1.6f, [&](float t) { return RollAt(body, t); });
}

}  // namespace posecast::mannequin
