// Chains of two bones, named by the joint at their end. Points and directions are in model space.
#pragma once

#include "posecast/pose/internal/pose_editor.h"

namespace posecast::internal {

void Reach(const PoseEditor& pose, int end, const glm::dvec3& point, float weight);
void BendTowards(const PoseEditor& pose, int end, const glm::dvec3& pole, float weight);
void PlaceFoot(const PoseEditor& pose, int end, double lift, const glm::dvec3& up);

}  // namespace posecast::internal
