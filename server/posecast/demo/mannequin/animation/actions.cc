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

Clip HitReaction() { return Bake("HitReaction", 0.6f, HitReactionAt); }

}  // namespace posecast::mannequin
