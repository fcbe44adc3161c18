// Which way a clip goes over the ground, so that a blend of clips can add up their velocities.
#pragma once

#include <glm/vec2.hpp>

namespace posecast {

class Skeleton;
struct RigClip;

// Returns the clip's direction of travel as a unit vector (x, z) in the character's space, or zero if the clip has no
// ground speed or no clear direction. It comes from the root motion or, for an in-place clip, from the planted feet.
glm::dvec2 TravelDirection(const Skeleton& skeleton, const RigClip& clip);

}  // namespace posecast
