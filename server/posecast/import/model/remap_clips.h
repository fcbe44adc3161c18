// Makes the clips of one file play on the skeleton of another, when both were exported from the same character.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"

namespace posecast {

// The result of RemapClips.
struct RemappedClips {
  std::vector<ModelClip> clips;
  std::vector<std::string> warnings;  // These name the channels that match no joint, and the bones that differ.
  bool keeps_other_bones = false;     // Whether a few bones differ, which the clips then stretch to their own lengths.
};

// Returns the clips of `from`, changed to pose the skeleton `to`. Joints match by name, without namespaces. The two
// skeletons may differ in units, in the nodes above their roots, and in joints that only one has. Returns nothing if
// they are different skeletons: if under half of their joints match, if a joint has another parent, or if over a fifth
// of their bones differ. Fails if a clip cannot be played on `to` without shear.
absl::StatusOr<std::optional<RemappedClips>> RemapClips(Model from, const Skeleton& to);

}  // namespace posecast
