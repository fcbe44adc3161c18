// The correction that a warp node asks for, which is added to a tick's root motion once the whole graph has advanced.
#pragma once

#include <optional>

#include "posecast/rig/root_motion.h"

namespace posecast::graph {

// Says where a window of root motion is to end. It is applied after the whole graph, and not by the node, so that it
// makes up for whatever fades, blends and layers above the node do to the motion. Lengths are in real metres.
struct WarpRequest {
  // Returns `motion`, which starts at `placement`, bent towards the goal.
  Motion Apply(const Placement& placement, Motion motion) const;

  glm::dvec3 goal;                   // Where in the world the character is to be as the window ends.
  std::optional<glm::dvec3> facing;  // The direction in the world that it is to face then, if that is warped.
  glm::dquat frame;                  // The rotation whose axes `axes` refers to.
  glm::dvec3 axes;                   // 1 for each axis that is warped, and 0 for the others.
  Motion remaining;                  // The clip's own motion from the end of this tick to the end of the window.
  double share;                      // How much of the error is made up on this tick. It is 1 on the window's last.
  double most;                       // The longest correction that this tick may make.
};

}  // namespace posecast::graph
