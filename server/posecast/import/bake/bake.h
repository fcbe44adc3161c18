// From a model's curves to a clip in its runtime form.
#pragma once

#include <functional>
#include <optional>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"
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
  bool is_steady = false;  // Only its even share of the way from its first place to its last.
};

struct BakeOptions {
  std::optional<RootChoice> root;  // Is taken out of the poses, and kept as root motion.
  double closing_seconds = 0;      // Over which its end eases into its first pose.
  std::function<void(double share)> on_progress;
};

struct BakedClip {
  RigClip clip;
  // True if revision 1 of the importer gave other keys or other root motion for the same source.
  bool differs_from_revision_1 = false;
};

// Keeps the source's own key times, adds keys where the curves between them need it, and measures the result.
absl::StatusOr<BakedClip> Bake(const Skeleton& skeleton, const ModelClip& source, const BakeOptions& options);

}  // namespace posecast
