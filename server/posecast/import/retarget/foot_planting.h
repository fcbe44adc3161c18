// Keeps a retargeted body's feet where the source's are: on the ground, and still while they bear weight.
//
// Copying each joint's turn is not enough, because legs, hips and feet of other proportions then put the feet
// elsewhere.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/retarget/body.h"

namespace posecast {

// Where a foot is at one key. Each point's y is its height above where it is in a foot that stands on the ground.
struct FootPlace {
  // Returns the place of the foot of `leg` in `pose`, with all its lengths multiplied by `scale`.
  static FootPlace Of(const Leg& leg, const RigidPose& pose, double scale);

  // Returns how far the foot's lowest point is above the ground.
  double clearance() const { return std::min(ankle.y, ball.y); }

  glm::dvec3 ankle{0.0};
  glm::dvec3 ball{0.0};
};

// Shifts the body up or down in each of `poses`, and bends its legs, so that each foot touches the ground and moves
// over it as the source's does. `sources` has a list for each of the body's legs, with the source's foot at each of
// `times`, scaled to the body. Only the hips' position and the legs' turns are changed, so the caller must place the
// joints again.
void PlantFeet(const Body& body, std::span<const float> times, std::span<const std::vector<FootPlace>> sources,
               bool is_loop, std::span<RigidPose> poses);

}  // namespace posecast
