#include "posecast/graph/runtime/warp_request.h"

#include "posecast/pose/portable_math.h"

namespace posecast::graph {

// The turn comes first, since it swings the motion that remains.
Motion WarpRequest::Apply(const Placement& placement, Motion motion) const {
  const glm::dquat to_character = glm::conjugate(placement.rotation);
  if (facing) {
    const glm::dvec3 ahead = to_character * *facing;
    motion.turn += share * portable::Wrap(portable::Atan2(ahead.x, ahead.z) - motion.turn - remaining.turn);
  }
  const glm::dvec3 arrival = placement.position + placement.rotation * motion.Then(remaining).travel();
  const glm::dvec3 error = frame * (axes * (glm::conjugate(frame) * (goal - arrival)));
  const double length = glm::length(error);
  return motion + Motion::Along(to_character * error) * (length * share > most ? most / length : share);
}

}  // namespace posecast::graph
