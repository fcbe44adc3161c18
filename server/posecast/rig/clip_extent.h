// How far a clip takes each joint from the rest pose. Hit queries use this to rule out characters without posing them,
// and mixes use it to rule out joints that can never be half a turn apart.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/pose/clip.h"

namespace posecast {

// The bounds of one clip's movement, measured once when the clip is added to its rig.
struct ClipExtent {
  // A joint whose translation or scale leaves the rest pose.
  struct Change {
    int joint;
    int above;        // The index of the change to its nearest changed ancestor, or -1.
    float shift;      // The furthest that it is translated, in metres at the rest pose's scales.
    float growth;     // The most that it is scaled up, as a factor of 1 or more.
    float shrinkage;  // The most that it is scaled down, as a divisor of 1 or more.
  };

  // A cone that holds all of one joint's rotations. Angles are between quaternions, so they are half of what the joint
  // turns.
  struct Cone {
    glm::dquat centre;
    double radius;  // Radians.
  };

  // Measures a clip.
  static ClipExtent Of(const Skeleton& skeleton, const Clip& clip);

  std::vector<Change> changes;  // A parent's change comes before its children's.
  // The changes that are too small to list, taken together: a distance in metres, and a factor of scale either way.
  float other_shifts = 0;
  float other_scaling = 1;

  std::vector<Cone> cones;            // One cone for each joint.
  std::vector<uint16_t> wide_joints;  // The joints that turn at least half of kOpposedAngle from the rest pose.
};

// Stands for a factor of scale that has no bound, as when a joint is scaled through zero.
inline constexpr float kUnboundedScale = 1e9f;

// Two rotations count as opposed once their quaternions are this far apart, which is just short of half a turn.
inline constexpr double kOpposedAngle = glm::radians(88.0);

// Returns, for each joint, the metres in one unit of its translation, while all joints above it have their rest scale.
std::vector<float> TranslationUnits(const Skeleton& skeleton);

// Returns the angle between two unit quaternions, from 0 to pi, with the same bits on every machine.
double AngleBetween(const glm::dquat& a, const glm::dquat& b);

// Sets `is_opposed` for each joint on which two poses from these clips, or one and the rest pose, may be nearly half a
// turn apart. Returns whether there is any.
bool MarkOpposedJoints(const Skeleton& skeleton, std::span<const ClipExtent* const> clips,
                       std::vector<bool>& is_opposed);

}  // namespace posecast
