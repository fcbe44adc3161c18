// Works out where a warp is to end, from its target and its limits.
#pragma once

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/runtime/warp_request.h"

namespace posecast::v1 {
class WarpNode;
}

namespace posecast::graph {

// What a warp node's expressions ask for on one tick. Lengths are the world's metres, at any character's scale.
struct WarpAim {
  glm::dvec3 target{0.0};  // A point in the world.
  double stop_short = 0;
  glm::dvec3 facing{0.0};  // A direction in the world, or zero for none.
  glm::dvec3 socket{0.0};  // The point in character space that is to arrive.
};

// The fixed settings of a warp node.
class WarpRules {
 public:
  WarpRules(const v1::WarpNode& message, const NodeCompiler& compiler);

  // Returns where the character is to be, and to face, as the window ends. `start` is its placement as the window
  // opened, and `own` is the clip's root motion over the window. The caller fills in the rest of the request.
  WarpRequest Request(const Placement& start, const Motion& own, const WarpAim& aim) const;
  // Returns the longest correction for an advance through `fraction` of the window. It keeps a character that has been
  // held back, or whose target jumps about, from moving at any speed.
  double MostCorrection(const Motion& own, double fraction) const;

 private:
  // Returns the yaw that is nearest to `wanted` within `max_turn_` of `own`.
  double Limited(double wanted, double own) const;

  bool faces_;
  glm::dvec3 axes_{0.0};  // 1 for each axis that is warped.
  double max_stretch_;    // Metres.
  double max_turn_;       // Radians.
};

}  // namespace posecast::graph
