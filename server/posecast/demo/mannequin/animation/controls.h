// The control rig that the mannequin's clips animate, and the solver that turns its values into a pose. Angles are in
// degrees, as for EulerRotation, and distances are in metres.
#pragma once

#include <array>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

// The IK target of one leg. The foot does not slide while `position` and `yaw` are constant.
struct FootControl {
  glm::vec3 position{0};  // Where the sole under the ankle would be if the foot were flat, in model space.
  float yaw = 0;
  float pitch = 0;  // Above 0 the foot rolls over its ball, and below 0 back over its heel.
};

// The joint angles of one arm, for forward kinematics, which makes the hand move in arcs. The same values give a
// mirrored pose on the other side.
struct ArmControl {
  float swing = 0;   // Raises the arm forward from hanging down.
  float spread = 0;  // Tilts the plane of the swing, away from the body at the bottom.
  float twist = 0;   // Turns the forearm toward the body.
  float elbow = 0;   // Bends the elbow.
  float wrist = 0;   // Bends the wrist toward the thumb.
  float fist = 0;    // Closes the hand, from flat at 0 to round a handle at 1.
};

// All the values that define one pose. The `_turn` members are pitch, yaw and roll.
struct Controls {
  float travel = 0;   // How far the root has moved along +Z.
  glm::vec3 hips{0};  // The hips' offset from their rest position, in model space.
  glm::vec3 hips_turn{0};
  glm::vec3 torso_turn{0};         // The rotation from the hips, which the spine and the chest share.
  glm::vec3 head_turn{0};          // The rotation from the chest, which the neck and the head share.
  float shrug = 0;                 // Lifts both collarbones.
  std::array<ArmControl, 2> arms;  // Indexed by Side, as are the feet.
  std::array<FootControl, 2> feet;
};

// Returns the controls for standing at ease. Idle and the clips that play once start and end in this stance.
Controls Stance();

// Computes the pose that the controls describe.
Pose Solve(const Controls& controls);

// Solves IK on one arm so that its hand has the model-space transform `hand`. The elbow points `flare` degrees outward
// from straight down.
void PlaceHand(Pose& pose, Side side, const Transform& hand, float flare);

// Moves both hands, by `weight`, to lie flat on a level surface with their fingers ahead. `left` is the point of the
// surface that is under the left wrist, and the right wrist mirrors it.
void PressPalms(Pose& pose, const glm::vec3& left, float weight);

}  // namespace posecast::mannequin
