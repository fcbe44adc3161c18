// Makes the clips of one file play on the skeleton of another, when both were exported from the same character.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"

namespace posecast {

// Returns the clips of `from`, changed to pose the skeleton `to`. Joints match by name, without namespaces. The two
// skeletons may differ in units, in the nodes above their roots, and in joints that only one has. If their hierarchies
// or their bones differ, the error lists the differences. Channels that match no joint are reported in `warnings`.
absl::StatusOr<std::vector<ModelClip>> RemapClips(Model from, const Skeleton& to, std::vector<std::string>& warnings);

}  // namespace posecast
