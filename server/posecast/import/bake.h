// From a model's curves to a clip in its runtime form.
#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "posecast/import/model.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Keys times joints.
inline constexpr size_t kMaxJointKeysInClip = 16'000'000;

// Keeps the source's own key times, adds keys where the curves between them need it, and measures the result. With a
// `root_joint`, that joint's travel over the ground is taken out of the poses and kept as root motion.
absl::StatusOr<RigClip> Bake(const Skeleton& skeleton, const ModelClip& source, std::optional<int> root_joint);

}  // namespace posecast
