// From a model's curves to a clip in its runtime form.
#pragma once

#include <optional>

#include <absl/status/statusor.h>

#include "posecast/import/model.h"
#include "posecast/rig/rig.h"

namespace posecast {

// Keys times joints.
inline constexpr size_t kMaxJointKeysInClip = 16'000'000;

// The parts of a joint's movement that are root motion. Height counts from where the clip starts.
struct RootChoice {
  int joint = 0;
  bool x = true;
  bool y = false;
  bool z = true;
  bool turn = true;
};

// Keeps the source's own key times, adds keys where the curves between them need it, and measures the result. With a
// `root`, those parts are taken out of the poses and kept as root motion.
absl::StatusOr<RigClip> Bake(const Skeleton& skeleton, const ModelClip& source, const std::optional<RootChoice>& root);

}  // namespace posecast
