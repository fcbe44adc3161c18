// Checks the joints that an engine hands over, and puts them in the order in which they are posed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/pose/skeleton.h"
#include "posecast/skeleton/skeleton_mapper.h"

namespace posecast::internal {

// An engine's joints in depth-first order. Of each joint's children, the one with the most joints below it comes last.
struct EngineSkeleton {
  Skeleton skeleton;
  std::vector<int> given_index;  // Each joint's index in the engine's own order.
};

// Fails if there are no joints, if a parent is out of range or in a cycle, or if a rest pose is not a transform.
absl::StatusOr<EngineSkeleton> ReadEngineSkeleton(std::span<const EngineJoint> joints);

// Returns whether all the transform's numbers are finite, and its rotation is not zero.
bool IsValidTransform(const Transform& transform);

// Returns the joints' names in quotes, for a message. Those after the first `limit` are only counted.
std::string ListJoints(const Skeleton& skeleton, std::span<const int> joints, size_t limit = 8);

}  // namespace posecast::internal
