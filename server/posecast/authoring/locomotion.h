// Works out a character's locomotion for `posecast init`: its root joint, its root motion and its *gaits*, which are
// the clips in which it walks or runs.
#pragma once

#include <optional>
#include <vector>

#include "posecast/authoring/gaits.h"

namespace posecast::authoring {

// What the generated rig file should say about one clip.
struct ClipPlan {
  const RigClip* clip = nullptr;
  bool has_root_motion = false;
  bool is_gait = false;
  // True for an in-place gait that is blended with gaits that have root motion, and so needs a generated `root_track`.
  bool needs_root_track = false;
  glm::vec3 direction{0.0f};        // The direction in which the clip travels or steps, in model space, or zero.
  double speed = 0;                 // A gait's speed, in metres a second.
  std::optional<double> heading;    // For a gait that must be rotated to travel along +Z: its degrees off +Z.
  std::vector<Footfall> footfalls;  // Empty unless it is a gait whose feet take turns.
};

// The plan for a whole rig, from which its rig file and its graph's blend are written.
struct Locomotion {
  // Makes the plan for `rig`, whose root motion must not have been extracted yet. The result points into the rig.
  static Locomotion Of(const Rig& rig, const BodyParts& parts);

  // A gait, and the speed in metres a second at which the blend plays it alone.
  struct BlendPoint {
    double speed;
    const RigClip* clip;
  };

  int root_joint = 0;             // The joint that root motion is extracted from.
  bool is_root_in_body = false;   // Whether the root is high up, like the hips, and so sways with every step.
  std::vector<ClipPlan> clips;    // A plan for each clip, in the rig's order.
  const RigClip* idle = nullptr;  // The clip for a speed of 0. Null if only gaits play, or if there are no clips.
  std::vector<BlendPoint> gaits;  // The gaits, each faster than the one before.
};

}  // namespace posecast::authoring
