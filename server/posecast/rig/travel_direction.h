// Which way a clip goes over the ground, so that a blend of clips can add up their velocities.
#pragma once

#include <glm/vec2.hpp>

namespace posecast {

class Skeleton;
struct RigClip;

// Returns a unit vector (x, z) in the character's own frame, or zero if the clip has no ground speed or shows no clear
// direction. It comes from the clip's root motion; or, for a clip that plays on the spot, from its planted feet.
glm::dvec2 TravelDirection(const Skeleton& skeleton, const RigClip& clip);

}  // namespace posecast
