// Which of a rig's clips go somewhere, and how their feet fall.
#pragma once

#include <vector>

#include "posecast/import/body/body_parts.h"
#include "posecast/rig/rig.h"

namespace posecast::authoring {

// The clips in which the character stands, and goes straight ahead. Each may be null.
struct Gaits {
  static Gaits Of(const Rig& rig);

  const RigClip* idle = nullptr;
  const RigClip* walk = nullptr;
  const RigClip* run = nullptr;
  const RigClip* sprint = nullptr;
};

// Whether the clip's pose changes at all.
bool Moves(const Skeleton& skeleton, const RigClip& clip);

struct Footfall {
  bool is_left = true;
  double time = 0;
  double end = 0;  // Before `time`, it lies in the next loop.
};

struct Stride {
  // From a clip whose root motion is still in its poses.
  static Stride Of(const Skeleton& skeleton, const BodyParts& parts, const RigClip& clip);

  // Left and right in turn, from a left one. Empty if the feet do not take turns.
  std::vector<Footfall> footfalls;
  double speed = 0;           // At which the ground passes under the hips.
  glm::vec3 direction{0.0f};  // The way that the feet push the body, in model space. Zero if they do not.
};

}  // namespace posecast::authoring
