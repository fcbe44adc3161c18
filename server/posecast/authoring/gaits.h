// Finds a rig's *gaits*, the clips in which it walks or runs, and measures a clip's footfalls.
#pragma once

#include <vector>

#include "posecast/import/body/body_parts.h"
#include "posecast/rig/rig.h"

namespace posecast::authoring {

// A rig's clips for standing still, and for moving straight ahead at each pace. Each points into the rig, or is null if
// the rig has no such clip.
struct Gaits {
  // Chooses the clips from those of `rig`, by their names and motion.
  static Gaits Of(const Rig& rig);

  const RigClip* idle = nullptr;
  const RigClip* walk = nullptr;
  const RigClip* run = nullptr;
  const RigClip* sprint = nullptr;
};

// Whether the clip's pose changes at all.
bool PoseChanges(const Skeleton& skeleton, const RigClip& clip);

// One contact of a foot with the ground, from `time` to `end` in seconds.
struct Footfall {
  bool is_left = true;
  double time = 0;
  double end = 0;  // If this is before `time`, the contact wraps round the end of the loop.
};

// How a clip walks or runs: when each foot is on the ground, and the speed and direction of travel that this implies.
struct Stride {
  // Measures a clip whose root motion has not been extracted. The result is empty if the clip has no footsteps.
  static Stride Of(const Skeleton& skeleton, const BodyParts& parts, const RigClip& clip);

  // The contacts, left and right in turn, starting with a left one. The list is empty if the feet do not take turns.
  std::vector<Footfall> footfalls;
  double speed = 0;           // The metres a second at which the ground passes under the hips.
  glm::vec3 direction{0.0f};  // The direction in which the feet push the body, in model space. Zero if they do not.
};

}  // namespace posecast::authoring
