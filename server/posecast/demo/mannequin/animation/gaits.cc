#include "posecast/demo/mannequin/animation/gaits.h"

#include <string>
#include <utility>

#include "posecast/demo/mannequin/animation/controls.h"
#include "posecast/demo/mannequin/animation/curve.h"

namespace posecast::mannequin {
namespace {

// The parameters of a walk or a run, in metres and degrees. The defaults are the forward walk's. A limb's phase runs
// from 0 to 1, and starts as the foot on its side lands. The body's phase is the left side's.
struct Gait {
  float speed = 1.4f;  // The ground speed, in metres a second.
  float heading = 0;   // The direction of travel, in degrees to the left.
  float facing = 0;    // The direction of the hips and feet. The chest and head turn back to the front.
  float period = 1;    // Seconds for two steps.

  float stance = 0.6f;   // The phase at which a foot lifts.
  float reach = 0.32f;   // How far along the heading a foot lands.
  float track = 0.075f;  // How far to its side of the hips a foot travels.
  // The curves of a foot's pitch and of its height above the ground, over its phase.
  float (*foot_pitch)(float phase) = nullptr;
  float (*foot_lift)(float phase) = nullptr;

  float crouch = 0.029f;  // The hips' mean drop.
  float bob = 0.017f;     // How far the hips rise and fall from that.
  float highest = 0.29f;  // The phase at which the hips peak.
  float sway = 0.018f;    // How far the hips shift toward the leg that bears the weight.
  float lean = 3;         // The hips' forward pitch.
  float hip_twist = 6;    // The amplitude of the hips' yaw.
  float chest_twist = 5;  // The amplitude of the chest's yaw, which opposes the hips'.

  // An arm's controls in the middle of its swing.
  ArmControl arm = {.swing = -4, .spread = 7, .twist = 14, .elbow = 24, .fist = 0.35f};
  float arm_swing = 19;       // The amplitude of `arm.swing`.
  float elbow_swing = 11;     // The amplitude of `arm.elbow`.
  float arm_forward = 0.52f;  // The phase at which the arm is furthest forward.
};

// These two are the Gait::foot_pitch and Gait::foot_lift of the forward walk.
float WalkingPitch(float phase) {
  return Curve(phase, {{0, -20}, {0.12f, 0}, {0.3f, 0}, {0.5f, 28}, {0.66f, 68}, {0.83f, 8}, {1, -20}});
}

float WalkingLift(float phase) { return Curve(phase, {{0.6f, 0}, {0.72f, 0.04f}, {0.92f, 0.03f}, {1, 0}}); }

// Returns the IK target of the foot on `side`, at that foot's `phase`.
FootControl StrideAt(const Gait& gait, Side side, float phase) {
  // Seen from the ground, a foot waits and then eases one stride ahead. The clip plays on the spot, so the distance
  // that the body would have travelled is taken off.
  const float stride = gait.speed * gait.period;
  const float along = gait.reach + stride * (glm::smoothstep(gait.stance, 1.0f, phase) - phase);
  return {
      .position = EulerRotation({0, gait.heading, 0}) * glm::vec3(0, gait.foot_lift(phase), along) +
                  EulerRotation({0, gait.facing, 0}) * glm::vec3(Outward(side) * gait.track, 0, 0),
      .yaw = gait.facing + Outward(side) * 5,
      .pitch = gait.foot_pitch(phase),
  };
}

// Returns the gait's pose at `phase`, which runs from 0 to 1 over two steps.
Pose GaitAt(const Gait& gait, float phase) {
  const float left_arm_forward = Wave(phase, gait.arm_forward);
  const float left_leg_loaded = Wave(phase, gait.stance / 2);
  const float rise = Wave(2 * phase, 2 * gait.highest);
  const float hip_drop = 3 * Wave(phase, 0.17f);
  const float hips_yaw = gait.facing + gait.hip_twist * left_arm_forward;
  const float chest_yaw = 0.3f * gait.facing - gait.chest_twist * left_arm_forward;

  Controls controls;
  controls.hips =
      EulerRotation({0, gait.facing, 0}) * glm::vec3(gait.sway * left_leg_loaded, gait.bob * rise - gait.crouch, 0);
  controls.hips_turn = {gait.lean, hips_yaw, hip_drop};
  controls.torso_turn = {0.3f * gait.lean - rise, chest_yaw - hips_yaw, -1.3f * hip_drop};
  controls.head_turn = {0.6f * rise - 0.9f * gait.lean, -0.9f * chest_yaw, 0.3f * hip_drop};
  for (const Side side : kSides) {
    const float own_phase = glm::fract(phase + 0.5f * static_cast<float>(side));
    controls.feet[side] = StrideAt(gait, side, own_phase);
    // The elbow trails the shoulder, and the wrist the elbow.
    ArmControl& arm = controls.arms[side] = gait.arm;
    arm.swing += gait.arm_swing * Wave(own_phase, gait.arm_forward);
    arm.elbow += gait.elbow_swing * Wave(own_phase, gait.arm_forward + 0.06f);
    arm.wrist += 5 * Wave(own_phase, gait.arm_forward + 0.15f);
  }
  return Solve(controls);
}

// Bakes one cycle of the gait, which is two steps, into a clip.
Clip BakeGait(std::string name, const Gait& gait) {
  return Bake(std::move(name), gait.period, [&](float time) { return GaitAt(gait, time / gait.period); });
}

}  // namespace

Clip Idle() {
  constexpr float kPeriod = 6;  // Seconds for two breaths, and a shift of weight onto each leg.
  return Bake("Idle", kPeriod, [](float time) {
    const float phase = time / kPeriod;
    const float breath = Wave(2 * phase, 0.25f);
    const float shift = Wave(phase, 0.25f);
    Controls controls = Stance();
    controls.hips += glm::vec3(0.028f * shift, -0.005f * shift * shift, 0);
    controls.hips_turn = {0, 2 * shift, 2.5f * shift};
    controls.torso_turn = {-1.2f * breath, -1.2f * shift, -3.8f * shift};
    controls.head_turn = {0.9f * Wave(2 * phase, 0.33f), 4 * Wave(phase, 0.3f), 1.2f * shift};
    controls.shrug = 1.5f * breath;
    for (const Side side : kSides) {
      controls.arms[side].swing += Wave(2 * phase, 0.8f);
      controls.arms[side].spread += 1.5f * Outward(side) * shift;
      controls.arms[side].elbow += 1.5f * Wave(2 * phase, 0.35f);
    }
    return Solve(controls);
  });
}

Clip Walk() { return BakeGait("Walk", {.foot_pitch = WalkingPitch, .foot_lift = WalkingLift}); }

Clip WalkBack() {
  // The toes land first and the heel leaves last.
  const auto pitch = [](float phase) {
    return Curve(phase, {{0, 38}, {0.24f, 0}, {0.44f, 0}, {0.6f, -14}, {0.8f, 14}, {1, 38}});
  };
  const auto lift = [](float phase) { return Curve(phase, {{4.0f / 7, 0}, {0.8f, 0.06f}, {1, 0}}); };
  return BakeGait("WalkBack", {
                                  .heading = 180,
                                  .period = 28.0f / kFrameRate,
                                  .stance = 4.0f / 7,
                                  .reach = 0.45f,
                                  .track = 0.09f,
                                  .foot_pitch = pitch,
                                  .foot_lift = lift,
                                  .crouch = 0.036f,
                                  .highest = 0.3f,
                                  .lean = 4,
                                  .hip_twist = 5,
                                  .chest_twist = 3,
                                  .arm = {.swing = -2, .spread = 9, .twist = 14, .elbow = 32, .fist = 0.35f},
                                  .arm_swing = 13,
                                  .elbow_swing = 8,
                                  .arm_forward = 0.03f,
                              });
}

// At this speed the feet have to cross, so the hips turn toward the heading and the far leg passes in front.
Clip Strafe(Side side) {
  return BakeGait(side == kLeft ? "StrafeLeft" : "StrafeRight",
                  {
                      .heading = Outward(side) * 90,
                      .facing = Outward(side) * 52,
                      .reach = 0.345f,
                      .track = 0.135f,
                      .foot_pitch = WalkingPitch,
                      .foot_lift = [](float phase) { return 1.3f * WalkingLift(phase); },
                      .crouch = 0.052f,
                      .bob = 0.02f,
                      .sway = 0.01f,
                      .hip_twist = 10,
                      .chest_twist = 2,
                      .arm = {.swing = -2, .spread = 17, .twist = 6, .elbow = 36, .fist = 0.4f},
                      .arm_swing = 11,
                      .elbow_swing = 8,
                  });
}

Clip Run() {
  const auto pitch = [](float phase) {
    return Curve(
        phase,
        {{0, -8}, {0.06f, 0}, {0.11f, 0}, {0.22f, 22}, {0.3f, 64}, {0.52f, 112}, {0.75f, 35}, {0.92f, -6}, {1, -8}});
  };
  const auto lift = [](float phase) {
    return Curve(phase, {{0.3f, 0}, {0.37f, 0.16f}, {0.53f, 0.32f}, {0.75f, 0.17f}, {0.92f, 0.1f}, {1, 0}});
  };
  return BakeGait("Run", {
                             .speed = 4.5f,
                             .period = 20.0f / kFrameRate,
                             .stance = 0.3f,
                             .reach = 0.315f,
                             .track = 0.06f,
                             .foot_pitch = pitch,
                             .foot_lift = lift,
                             .crouch = 0.066f,
                             .bob = 0.03f,
                             .highest = 0.39f,
                             .sway = 0.01f,
                             .lean = 9,
                             .hip_twist = 8,
                             .chest_twist = 12,
                             .arm = {.swing = -8, .spread = 12, .twist = 11, .elbow = 90, .fist = 0.85f},
                             .arm_swing = 40,
                             .elbow_swing = 16,
                             .arm_forward = 0.37f,
                         });
}

}  // namespace posecast::mannequin
