// The plain encoding of a pose: floats, which any language can read with only the .proto files.
#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "posecast/pose/batch.h"

namespace posecast::v1 {
class PlainPose;
}

namespace posecast::wire {

// Writes a local pose of `batch` to `out`. `character` is the pose's index in the batch.
void WritePlainPose(const PoseBatch& batch, int character, v1::PlainPose& out);
// Returns the local pose, with rest values for what the message leaves out. It fails if the message does not fit the
// skeleton.
absl::StatusOr<std::vector<Transform>> ReadPlainPose(const v1::PlainPose& message, const Skeleton& skeleton);
// Returns the weight of each morph target in the same way.
absl::StatusOr<std::vector<float>> ReadPlainMorphWeights(const v1::PlainPose& message, const Skeleton& skeleton);

}  // namespace posecast::wire
