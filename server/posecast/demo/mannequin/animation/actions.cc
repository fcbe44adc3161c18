#include "posecast/demo/mannequin/animation/actions.h"

#include <algorithm>

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

// Each function named ...At returns its clip's pose at `t` seconds. Their curves are offsets from the idle Stance().
namespace posecast::mannequin {
namespace {

Pose JumpAt(float t) {
  constexpr float kTakeOff = 0.5f;
  constexpr float kLand = 1.1f;
  constexpr float kGravity = 9.81f;
  constexpr float kTiptoe = 0.075f;  // The hips' rise as the toes leave the ground.
  const float flight = std::max(0.0f, kGravity / 2 * (t - kTakeOff) * (kLand - t));
  // The keys just before and after the flight make the legs push off, and later give way, at the speed of the arc.
  const float legs = Curve(t, {{0, 0},
                               {0.3f, -0.27f},
                               {0.4f, -0.18f},
                               {0.467f, -0.02f},
                               {kTakeOff, kTiptoe},
                               {kLand, kTiptoe},
                               {1.133f, -0.02f},
                               {1.2f, -0.17f},
                               {1.28f, -0.23f},
                               {1.7f, 0}});
  const float fold = Curve(t, {{0, 0}, {0.3f, 1}, {0.53f, 0}, {0.8f, 0.15f}, {kLand, 0.2f}, {1.3f, 0.85f}, {1.7f, 0}});
  const float tuck = Curve(t, {{0.53f, 0}, {0.82f, 1}, {kLand, 0}});

  Controls c = Stance();
  c.hips += glm::vec3(0, legs + flight, -0.13f * fold);
  c.hips_turn.x = 30 * fold;
  c.torso_turn.x = 16 * fold + Curve(t, {{0.35f, 0}, {0.6f, -9}, {0.9f, 4}, {1.3f, 0}});
  c.head_turn.x = -26 * fold + Curve(t, {{0.6f, 0}, {1, 10}, {1.4f, 10}, {1.7f, 0}});
  for (const Side side : kSides) {
    // One knee rises higher than the other, as nobody jumps symmetrically.
    c.feet[side].position +=
        glm::vec3(0, flight, 0) + tuck * (side == kLeft ? glm::vec3(0, 0.26f, 0.04f) : glm::vec3(0, 0.17f, -0.12f));
    c.feet[side].pitch = Curve(t, {{0.4f, 0}, {kTakeOff, 46}, {0.57f, 56}, {0.85f, 36}, {kLand, 50}, {1.18f, 0}});
    ArmControl& arm = c.arms[side];
    arm.swing += Curve(t, {{0, 0}, {0.28f, -48}, {0.5f, 85}, {0.68f, 118}, {kLand, 30}, {1.32f, 48}, {1.7f, 0}});
    arm.spread += Curve(t, {{0, 0}, {0.3f, 6}, {0.68f, -16}, {kLand, 24}, {1.7f, 0}});
    arm.elbow += Curve(t, {{0, 0}, {0.33f, 4}, {0.6f, 42}, {kLand, 22}, {1.37f, 34}, {1.7f, 0}});
  }
  return Solve(c);
}

// Poses a diagonal cut from over the right shoulder, with a lunge on the right foot. The hips move first, and the wrist
// last.
Pose SwordSwingAt(float t) {
  constexpr float kStep = 0.8f;
  Controls c = Stance();
  c.travel = Curve(t, {{0.15f, 0}, {0.35f, 0.1f}, {0.55f, 0.48f}, {0.8f, 0.58f}, {1.15f, kStep}});
  c.hips.z += c.travel;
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

  FootControl& lead = c.feet[kRight];
  lead.position.z = Curve(t, {{0.2f, 0}, {0.5f, kStep}});
  lead.position.y = Curve(t, {{0.2f, 0}, {0.35f, 0.1f}, {0.5f, 0}});
  lead.pitch = Curve(t, {{0.1f, 0}, {0.26f, 26}, {0.48f, -18}, {0.58f, 0}});
  FootControl& rear = c.feet[kLeft];
  rear.position.z = Curve(t, {{0.8f, 0}, {1.15f, kStep}});
  rear.position.y = Curve(t, {{0.8f, 0}, {0.95f, 0.07f}, {1.15f, 0}});
  rear.pitch = Curve(t, {{0.4f, 0}, {0.6f, 34}, {0.87f, 52}, {1.13f, -8}, {1.23f, 0}});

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

// Poses a flinch from a blow to the chest. The head and arms lag behind the torso at first, and then whip after it.
Pose HitReactionAt(float t) {
  const float blow = Curve(t, {{0, 0}, {0.08f, 1}, {0.2f, 0.7f}, {0.42f, -0.12f}, {0.6f, 0}});
  const float give = Curve(t, {{0, 0}, {0.17f, 1}, {0.6f, 0}});
  Controls c = Stance();
  c.hips += give * glm::vec3(0, -0.045f, -0.06f);
  c.hips_turn = blow * glm::vec3(-3, -5, 0);
  c.torso_turn = blow * glm::vec3(-17, -14, 4);
  c.head_turn.x = Curve(t, {{0, 0}, {0.06f, 14}, {0.17f, -14}, {0.4f, 7}, {0.6f, 0}});
  c.shrug = 8 * give;
  for (const Side side : kSides) {
    c.arms[side].swing += (side == kLeft ? 8 : 18) * give;
    c.arms[side].spread += 12 * give;
    c.arms[side].elbow += (side == kLeft ? 32 : 48) * give;
  }
  return Solve(c);
}

}  // namespace

Clip Jump() { return Bake("Jump", 1.7f, JumpAt); }

Clip SwordSwing() { return Bake("SwordSwing", 1.3f, SwordSwingAt); }

Clip HitReaction() { return Bake("HitReaction", 0.6f, HitReactionAt); }

}  // namespace posecast::mannequin
