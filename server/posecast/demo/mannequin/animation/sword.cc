#include "posecast/demo/mannequin/animation/sword.h"

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

// Each function named ...At returns its clip's pose at `t` seconds. Their curves are offsets from the idle Stance().
namespace posecast::mannequin {
namespace {

constexpr float kCutSeconds = 1.3f;

// Returns the idle stance `t` seconds into a long step on the `leading` foot, after which the other foot follows.
Controls Lunge(float t, Side leading) {
  constexpr float kStep = 0.8f;
  Controls c = Stance();
  c.travel = Curve(t, {{0.15f, 0}, {0.35f, 0.1f}, {0.55f, 0.48f}, {0.8f, 0.58f}, {1.15f, kStep}});
  c.hips.z += c.travel;
  FootControl& lead = c.feet[leading];
  lead.position.z = Curve(t, {{0.2f, 0}, {0.5f, kStep}});
  lead.position.y = Curve(t, {{0.2f, 0}, {0.35f, 0.1f}, {0.5f, 0}});
  lead.pitch = Curve(t, {{0.1f, 0}, {0.26f, 26}, {0.48f, -18}, {0.58f, 0}});
  FootControl& rear = c.feet[leading == kLeft ? kRight : kLeft];
  rear.position.z = Curve(t, {{0.8f, 0}, {1.15f, kStep}});
  rear.position.y = Curve(t, {{0.8f, 0}, {0.95f, 0.07f}, {1.15f, 0}});
  rear.pitch = Curve(t, {{0.4f, 0}, {0.6f, 34}, {0.87f, 52}, {1.13f, -8}, {1.23f, 0}});
  return c;
}

// Poses a diagonal cut from over the right shoulder, with a lunge on the right foot. The hips move first, and the wrist
// last.
Pose SwordSwingAt(float t) {
  Controls c = Lunge(t, kRight);
  c.hips += Curve3(t, {{0, {0, 0, 0}},
                       {0.25f, {0.05f, -0.04f, -0.03f}},
                       {0.38f, {0.03f, -0.04f, 0}},
                       {0.6f, {-0.03f, -0.19f, 0}},
                       {0.75f, {-0.05f, -0.17f, 0}},
                       {1, {-0.05f, -0.04f, 0}},
                       {1.3f, {0, 0, 0}}});
  c.hips_turn =
      Curve3(t, {{0, {0, 0, 0}}, {0.3f, {-2, -18, 0}}, {0.56f, {14, 24, 0}}, {0.75f, {14, 26, 0}}, {1.3f, {0, 0, 0}}});
  c.torso_turn = Curve3(
      t, {{0, {0, 0, 0}}, {0.38f, {-10, -32, -4}}, {0.6f, {14, 16, 3}}, {0.75f, {15, 20, 4}}, {1.3f, {0, 0, 0}}});
  c.head_turn = glm::vec3(-0.6f, -0.85f, -1) * (c.hips_turn + c.torso_turn);

  ArmControl& sword = c.arms[kRight];
  sword.swing += Curve(t, {{0, 0}, {0.32f, 120}, {0.43f, 130}, {0.52f, 104}, {0.62f, 58}, {0.75f, 50}, {1.3f, 0}});
  sword.spread += Curve(t, {{0, 0}, {0.12f, 10}, {0.34f, -42}, {0.7f, -42}, {1.1f, 2}, {1.3f, 0}});
  sword.twist += Curve(t, {{0, 0}, {0.12f, -36}, {0.4f, -18}, {0.8f, -18}, {1.3f, 0}});
  sword.elbow += Curve(t, {{0, 0}, {0.26f, 46}, {0.43f, 56}, {0.55f, -8}, {0.75f, -6}, {1, 14}, {1.3f, 0}});
  sword.wrist += Curve(t, {{0, 0}, {0.25f, -22}, {0.46f, -4}, {0.57f, -42}, {0.75f, -40}, {1.3f, 0}});
  sword.fist += Curve(t, {{0, 0}, {0.1f, 0.7f}, {1.15f, 0.7f}, {1.3f, 0}});
  ArmControl& balance = c.arms[kLeft];
  balance.swing += Curve(t, {{0, 0}, {0.36f, 58}, {0.62f, -32}, {0.8f, -28}, {1.3f, 0}});
  balance.spread += Curve(t, {{0, 0}, {0.36f, 14}, {0.62f, 22}, {1.3f, 0}});
  balance.elbow += Curve(t, {{0, 0}, {0.3f, 34}, {0.55f, 58}, {0.8f, 36}, {1.3f, 0}});

  Pose pose = Solve(c);
  pose[kSword].scale = Curve(t, {{0, kStowedScale}, {0.17f, 1}, {1.1f, 1}, {1.3f, kStowedScale}});
  return pose;
}

// Solves the pose of a cut that begins with the sword in the fist, and ends by putting it away.
Pose SolveWithSwordDrawn(Controls c, float t) {
  c.head_turn = glm::vec3(-0.6f, -0.85f, -1) * (c.hips_turn + c.torso_turn);
  c.arms[kRight].fist += Curve(t, {{1.15f, 0.7f}, {kCutSeconds, 0}});
  Pose pose = Solve(c);
  pose[kSword].scale = Curve(t, {{1.1f, 1}, {kCutSeconds, kStowedScale}});
  return pose;
}

// Poses a level cut that unwinds from the left, with a lunge on the left foot.
Pose SwordBackhandAt(float t) {
  Controls c = Lunge(t, kLeft);
  c.hips.y += Curve(t, {{0, -0.08f}, {0.35f, -0.06f}, {0.6f, -0.19f}, {0.75f, -0.17f}, {1, -0.04f}, {kCutSeconds, 0}});
  c.hips_turn = Curve3(
      t, {{0, {8, 18, 0}}, {0.3f, {4, 24, 0}}, {0.58f, {10, -20, 0}}, {0.75f, {10, -24, 0}}, {kCutSeconds, {0, 0, 0}}});
  c.torso_turn = Curve3(
      t, {{0, {8, 22, 0}}, {0.38f, {2, 40, 0}}, {0.64f, {6, -30, 0}}, {0.8f, {6, -36, 0}}, {kCutSeconds, {0, 0, 0}}});
  ArmControl& sword = c.arms[kRight];
  sword.swing += Curve(t, {{0, 56}, {0.35f, 84}, {0.75f, 80}, {kCutSeconds, 0}});
  sword.twist += Curve(t, {{0, 20}, {0.3f, 66}, {0.8f, 66}, {kCutSeconds, 0}});
  sword.elbow += Curve(t, {{0, 20}, {0.38f, 70}, {0.58f, -10}, {0.8f, -8}, {1.05f, 14}, {kCutSeconds, 0}});
  sword.wrist += Curve(t, {{0, -25}, {0.4f, -4}, {0.6f, -52}, {0.8f, -50}, {kCutSeconds, 0}});
  ArmControl& balance = c.arms[kLeft];
  balance.swing += Curve(t, {{0, -24}, {0.36f, -30}, {0.7f, 20}, {kCutSeconds, 0}});
  balance.spread += Curve(t, {{0, 18}, {0.7f, 40}, {kCutSeconds, 0}});
  balance.elbow += Curve(t, {{0, 40}, {0.7f, 30}, {kCutSeconds, 0}});
  return SolveWithSwordDrawn(c, t);
}

// Poses a cut straight down from behind the head, which a hop lends its weight to.
Pose SwordChopAt(float t) {
  const float hop = Curve(t, {{0.2f, 0}, {0.36f, 0.2f}, {0.5f, 0}});
  const float fold = Curve(t, {{0, 0.2f}, {0.38f, -0.5f}, {0.62f, 1}, {0.8f, 1}, {kCutSeconds, 0}});
  Controls c = Lunge(t, kRight);
  c.hips.y +=
      hop + Curve(t, {{0, -0.08f}, {0.17f, -0.14f}, {0.36f, -0.02f}, {0.62f, -0.3f}, {0.8f, -0.27f}, {kCutSeconds, 0}});
  for (FootControl& foot : c.feet) foot.position.y += hop;
  c.hips_turn = glm::vec3(20, 16, 0) * fold;
  c.torso_turn = glm::vec3(22, 8, 0) * fold;
  for (const Side side : kSides) {
    ArmControl& arm = c.arms[side];
    arm.swing += Curve(t, {{0, 70}, {0.32f, 160}, {0.43f, 164}, {0.62f, 74}, {0.8f, 66}, {kCutSeconds, 0}});
    arm.spread += Curve(t, {{0, 0}, {0.35f, 2}, {0.62f, -26}, {0.8f, -26}, {kCutSeconds, 0}});
    arm.twist += Curve(t, {{0, 0}, {0.3f, -14}, {0.8f, -14}, {kCutSeconds, 0}});
    arm.elbow += Curve(t, {{0, 10}, {0.4f, 52}, {0.57f, -8}, {0.8f, -6}, {kCutSeconds, 0}});
  }
  c.arms[kRight].wrist += Curve(t, {{0, -30}, {0.44f, -4}, {0.6f, -44}, {0.8f, -42}, {kCutSeconds, 0}});
  return SolveWithSwordDrawn(c, t);
}

}  // namespace

Clip SwordSwing() { return Bake("SwordSwing", kCutSeconds, SwordSwingAt); }

Clip SwordBackhand() { return Bake("SwordBackhand", kCutSeconds, SwordBackhandAt); }

Clip SwordChop() { return Bake("SwordChop", kCutSeconds, SwordChopAt); }

}  // namespace posecast::mannequin
