// The handles that clips animate, and the solver that turns them into a pose. Angles are degrees, as for Turn().
#pragma once

#include <array>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

// Feet are placed, and the legs follow. While `position` and `yaw` are constant the foot does not slide.
struct FootControl {
  glm::vec3 position{0};  // Of the sole under the ankle if the foot were flat, in model space.
  float yaw = 0;
  float pitch = 0;  // Above 0 it rolls over the ball, below 0 back over the heel.
};

// Arms are turned joint by joint, which gives them arcs. The same values mirror on the other side.
struct ArmControl {
  float swing = 0;   // Forward from hanging down.
  float spread = 0;  // Tilts the plane of the swing, away from the body at the bottom.
  float twist = 0;   // Turns the forearm toward the body.
  float elbow = 0;
  float wrist = 0;  // Toward the thumb.
  float fist = 0;   // 0 is a flat hand, 1 closed round a handle.
};

struct Controls {
  float travel = 0;   // The root's z.
  glm::vec3 hips{0};  // From where they are at rest, in model space.
  glm::vec3 hips_turn{0};
  glm::vec3 torso_turn{0};  // From the hips, shared by the spine and the chest.
  glm::vec3 head_turn{0};   // From the chest, shared by the neck and the head.
  float shrug = 0;
  std::array<ArmControl, 2> arms;
  std::array<FootControl, 2> feet;
};

// Standing at ease: where Idle and the one-shots start and end.
Controls Stance();

Pose Solve(const Controls& controls);

// Bends an arm so that its hand is at `hand`, in model space, with the elbow `flare` degrees out from under it.
void PlaceHand(Pose& pose, Side side, const Transform& hand, float flare);

}  // namespace posecast::mannequin
