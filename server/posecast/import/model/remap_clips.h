// Clips of one file, for the skeleton of another.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"

namespace posecast {

// Joints match by name, without namespaces. The two may differ in units, in what stands above their roots, and in
// joints that only one has. If they differ in their hierarchy or in their bones, it fails with how. What matches
// nothing is told in `warnings`.
absl::StatusOr<std::vector<ModelClip>> RemapClips(Model from, const Skeleton& to, std::vector<std::string>& warnings);

// "mixamorig:Hips" is "Hips".
std::string_view WithoutNamespace(std::string_view name);

}  // namespace posecast
