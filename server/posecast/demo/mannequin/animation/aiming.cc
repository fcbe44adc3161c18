#include "posecast/demo/mannequin/animation/aiming.h"

#include <utility>

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

namespace posecast::mannequin {
namespace {

// How far the elbows point outward, in degrees.
constexpr float kElbowFlare = 25;

// Returns the control rig's values for aiming `elevation` degrees above horizontal.
Controls AimingStance(float elevation) {
  Controls c = Stance();
  c.torso_turn.x = 6 - 0.45f * elevation;
  c.head_turn.x = -0.85f * elevation - c.torso_turn.x;
  c.shrug = 4;
  // HoldPistol places the hands afterwards. The arms are swung here only to bring the collarbones forward.
  c.arms[kLeft] = {.swing = 90, .fist = 0.75f};
  c.arms[kRight] = {.swing = 90, .fist = 1};
  return c;
}

// Returns the transform of the pistol at arm's length, in model space. It pivots about a point between the shoulders.
Transform AimedPistol(const Pose& pose, float elevation) {
  const glm::vec3 shoulders = InModelSpace(pose, kChest) * glm::vec3(0, 0.23f, 0);
  return Transform{shoulders, EulerRotation({-elevation, 0, 0})} * Transform{{-0.01f, 0.06f, 0.6f}};
}

// Returns the transform of the left hand when it is wrapped round the right, in the pistol's space.
Transform SupportingHand() { return {{0.05f, -0.032f, -0.07f}, EulerRotation({-84, -6, 0})}; }

// Makes the pistol visible, and solves IK on both arms so that the pistol is at `pistol` and the left hand is at
// `left_hand`. Both are in model space.
void HoldPistol(Pose& pose, const Transform& pistol, const Transform& left_hand) {
  pose[kPistol].scale = 1;
  PlaceHand(pose, kRight, pistol * Inverse(pose[kPistol]), kElbowFlare);
  PlaceHand(pose, kLeft, left_hand, kElbowFlare);
}

Transform Interpolate(const Transform& from, const Transform& to, float share) {
  return {glm::mix(from.translation, to.translation, share), glm::slerp(from.rotation, to.rotation, share)};
}

// Returns the reload's pose at `t` seconds. The pistol comes in to the chest, and the left hand draws the magazine,
// takes it to the hip and comes back with another.
Pose ReloadAt(float t) {
  constexpr float kMagazineOut = 0.4f;
  constexpr float kMagazineIn = 1.3f;
  const float lowered = Curve(t, {{0, 0}, {0.35f, 1}, {1.42f, 1}, {1.8f, 0}});
  const float at_magazine = Curve(t, {{0.08f, 0}, {0.35f, 1}, {1.38f, 1}, {1.65f, 0}});
  const float drawn = Curve(t, {{kMagazineOut, 0}, {0.53f, 1}, {1.18f, 1}, {kMagazineIn, 0}});
  const float at_hip = Curve(t, {{0.47f, 0}, {0.78f, 1}, {0.88f, 1}, {1.2f, 0}});
  const float jolt = Curve(t, {{1.27f, 0}, {1.34f, 1}, {1.5f, 0}});

  Controls c = AimingStance(0);
  c.torso_turn += glm::vec3(2 * lowered - jolt, 10 * at_hip, -3 * at_hip);
  c.head_turn += glm::vec3(20 * lowered, -6 * lowered - 6 * at_hip, 0);
  c.arms[kLeft].swing -= 90 * at_hip;
  Pose pose = Solve(c);

  const Transform close_in{{-0.05f, 1.36f + 0.025f * jolt - 0.015f * at_hip, 0.39f},
                           EulerRotation({-32 - 6 * jolt, 22, 24})};
  const Transform pistol = Interpolate(AimedPistol(pose, 0), close_in, lowered);
  const Transform on_magazine{{0.045f, -0.105f, -0.078f}, EulerRotation({-105, -12, 0})};
  const Transform hip{{0.225f, 1.06f, -0.01f}, EulerRotation({-20, 20, 0})};
  const Transform near_pistol =
      pistol * Transform{{0, -0.12f * drawn, 0}} * Interpolate(SupportingHand(), on_magazine, at_magazine);
  const Transform left_hand = Interpolate(near_pistol, hip, at_hip);
  HoldPistol(pose, pistol, left_hand);
  if (t > kMagazineOut && t < kMagazineIn) pose[kMagazine] = Inverse(pistol) * left_hand * Inverse(on_magazine);
  return pose;
}

}  // namespace

Clip Aim(std::string name, float elevation) {
  Pose pose = Solve(AimingStance(elevation));
  const Transform pistol = AimedPistol(pose, elevation);
  HoldPistol(pose, pistol, pistol * SupportingHand());
  return Bake(std::move(name), 1.0f / kFrameRate, [&](float) { return pose; });
}

Clip Reload() { return Bake("Reload", 1.8f, ReloadAt); }

}  // namespace posecast::mannequin
