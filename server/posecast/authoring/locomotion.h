// Works out how a character gets around, for `posecast init`: its root joint, its root motion and its gaits.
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
  // The gait steps on the spot, but is blended with gaits that travel, so it must be given a path.
  bool needs_root_track = false;
  glm::vec3 direction{0.0f};        // The way that the clip travels or steps, in model space, or zero.
  double speed = 0;                 // A gait's speed, in metres a second.
  std::optional<double> heading;    // The degrees from +Z of a gait that must be turned to head along it.
  std::vector<Footfall> footfalls;  // Empty unless it is a gait whose feet take turns.
};

// The plan for a whole rig, from which its rig file and its graph's blend are written.
struct Locomotion {
  // Makes the plan. The rig's root motion must still be in its poses. The result points into the rig.
  static Locomotion Of(const Rig& rig, const BodyParts& parts);

  // A gait, and the speed in metres a second at which the blend plays it alone.
  struct BlendPoint {
    double speed;
    const RigClip* clip;
  };

  int root_joint = 0;
  bool is_root_in_body = false;   // Whether the root is high up, like the hips, and so sways with every step.
  std::vector<ClipPlan> clips;    // A plan for each clip, in the rig's order.
  const RigClip* idle = nullptr;  // The clip for a speed of 0. Null if only gaits play, or if there are no clips.
  std::vector<BlendPoint> gaits;  // The gaits, each faster than the one before.
};

}  // namespace posecast::authoring
