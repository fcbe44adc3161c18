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

// Says which parts of a joint's movement are root motion. Height counts from where the clip starts.
struct RootMotionOptions {
  int joint = 0;
  bool x = true;
  bool y = false;
  bool z = true;
  bool turn = true;
  // If true, root motion is only the even travel from start to end, and the sway stays in the pose.
  bool is_steady = false;
};

// What a rig file asks of the baking of one clip.
struct BakeOptions {
  std::optional<RootMotionOptions> root;  // The movement to take out of the poses and keep as root motion, if any.
  double closing_seconds = 0;             // The seconds over which the clip's end eases into its first pose.
  // If set, is called now and then with the share of the work that is done.
  std::function<void(double share)> on_progress;
};

// The result of Bake.
struct BakedClip {
  RigClip clip;
  // True if revision 1 of the importer gave other keys or other root motion for the same source.
  bool differs_from_revision_1 = false;
};

// Bakes a clip. It keeps the source's own key times, adds keys where the curves between those need them, and measures
// the error of the result.
absl::StatusOr<BakedClip> Bake(const Skeleton& skeleton, const ModelClip& source, const BakeOptions& options);

}  // namespace posecast
