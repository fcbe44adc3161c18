// Bakes a model's clip into its runtime form: whole poses at shared key times, with the root motion taken out.
#pragma once

#include <functional>
#include <optional>

#include <absl/status/statusor.h>

#include "posecast/import/model/model.h"
#include "posecast/rig/rig.h"

namespace posecast {

// The limit on a clip's keys times its joints.
inline constexpr size_t kMaxJointKeysInClip = 16'000'000;

// Says which parts of `joint`'s movement to extract as root motion: travel along `x`, `y` and `z`, and the `turn` about
// +Y. Height is relative to the clip's first pose.
struct RootMotionOptions {
  int joint = 0;
  bool x = true;
  bool y = false;
  bool z = true;
  bool turn = true;
  // If true, root motion is a constant velocity from start to end, and the sway stays in the pose.
  bool is_steady = false;
};

// What a rig file asks of the baking of one clip.
struct BakeOptions {
  std::optional<RootMotionOptions> root;  // The movement to take out of the poses and keep as root motion, if any.
  double closing_seconds = 0;             // The seconds over which the clip's end eases into its first pose.
  // If set, is called periodically with the fraction of the work that is done.
  std::function<void(double share)> on_progress;
};

// The result of Bake.
struct BakedClip {
  RigClip clip;
  // True if revision 1 of the importer baked different keys or root motion from this source. See Rig::import_revision.
  bool differs_from_revision_1 = false;
};

// Resamples the curves of `source` into a runtime clip. It keeps the source's key times, adds keys wherever linear
// interpolation would exceed the tolerance, and measures the error of the result.
absl::StatusOr<BakedClip> Bake(const Skeleton& skeleton, const ModelClip& source, const BakeOptions& options);

}  // namespace posecast
