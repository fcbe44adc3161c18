// What `init` works out about how a character gets around: its root joint, its root motion and its gaits.
#pragma once

#include <optional>
#include <vector>

#include "posecast/authoring/gaits.h"

namespace posecast::authoring {

// What a rig should say of one clip.
struct ClipPlan {
  const RigClip* clip = nullptr;
  bool has_root_motion = false;
  bool is_gait = false;
  // The gait steps on the spot, but is blended with gaits that travel, so it must be given a path.
  bool needs_root_track = false;
  glm::vec3 direction{0.0f};        // The way that it travels or steps, in model space. Zero if it does neither.
  double speed = 0;                 // Metres a second, for a gait.
  std::optional<double> heading;    // Degrees, for a gait that must be turned to head along +Z.
  std::vector<Footfall> footfalls;  // Empty unless it is a gait whose feet take turns.
};

struct Locomotion {
  // The rig's root motion must still be in its poses. The result points into the rig.
  static Locomotion Of(const Rig& rig, const BodyParts& parts);

  struct BlendPoint {
    double speed;
    const RigClip* clip;
  };

  int root_joint = 0;
  bool is_root_in_body = false;   // Such a root sways with every step, as one on the ground does not.
  std::vector<ClipPlan> clips;    // In the rig's order.
  const RigClip* idle = nullptr;  // What plays at a speed of 0. Null if only gaits do, or if there are no clips.
  std::vector<BlendPoint> gaits;  // Each is faster than the one before.
};

}  // namespace posecast::authoring
