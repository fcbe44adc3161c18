// Inverse kinematics for limbs of two bones, such as arms and legs. Points and directions are in model space.
#pragma once

#include "posecast/pose/kernels/pose_editor.h"

namespace posecast::internal {

// The three joints of a limb, such as the hip, knee and ankle. Joints between them, such as twist joints, keep their
// pose.
struct Limb {
  int upper;
  int middle;
  int end;
};

// Bends the limb to bring its end as near to `point` as it can, by `weight` from 0 to 1. The middle joint keeps its
// current bend direction. If `front` is not zero, a nearly straight limb bends its middle joint towards `front`
// instead, with a strength of that vector's length, from 0 to 1.
void SolveTwoBoneIk(const PoseEditor& pose, const Limb& limb, const glm::dvec3& point, float weight,
                    const glm::dvec3& front = {});
// Swings the limb about the line from its upper joint to its end, until the middle joint is on the side of `pole`.
void BendTowards(const PoseEditor& pose, const Limb& limb, const glm::dvec3& pole, float weight);
// Bends a leg to bring its end to `position`, and gives that end the model-space `rotation`.
void MoveFoot(const PoseEditor& pose, const Limb& limb, const glm::dvec3& position, const glm::dquat& rotation);
// Raises the limb's end by `lift` metres, and tilts the end from flat ground to ground whose normal is `up`.
void PlaceFoot(const PoseEditor& pose, const Limb& limb, double lift, const glm::dvec3& up);

}  // namespace posecast::internal
