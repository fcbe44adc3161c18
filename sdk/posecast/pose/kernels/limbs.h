// Chains of two bones. Points and directions are in model space.
#pragma once

#include "posecast/pose/kernels/pose_editor.h"

namespace posecast::internal {

// Joints between these three, such as twist joints, keep their pose.
struct Limb {
  int upper;
  int middle;
  int end;
};

// The middle joint bends further to the side that it is on. With a `front`, a limb that is nearly straight bends to
// that side instead.
void Reach(const PoseEditor& pose, const Limb& limb, const glm::dvec3& point, float weight,
           const glm::dvec3& front = {});
void BendTowards(const PoseEditor& pose, const Limb& limb, const glm::dvec3& pole, float weight);
void PlaceFoot(const PoseEditor& pose, const Limb& limb, double lift, const glm::dvec3& up);

}  // namespace posecast::internal
