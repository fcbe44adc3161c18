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
  // How far the clip moves one joint's translation and scale from the rest pose.
  struct Change {
    int joint;
    int above;        // The index in `changes` of the nearest changed ancestor, or -1.
    float shift;      // The furthest that it is translated, in metres at the rest pose's scales.
    float growth;     // The most that it is scaled up, as a factor of 1 or more.
    float shrinkage;  // The most that it is scaled down, as a divisor of 1 or more.
  };

  // A cone that bounds all of one joint's rotations. Angles are between quaternions, so each is half of the angle that
  // the joint rotates by.
  struct Cone {
    glm::dquat centre;
    double radius;  // Radians.
  };

  // Computes the bounds from all of the clip's keys.
  static ClipExtent Of(const Skeleton& skeleton, const Clip& clip);

  std::vector<Change> changes;  // A parent's change comes before its children's.
  // The combined effect of the changes too small to list: a distance in metres, and a factor of growth or shrinkage.
  float other_shifts = 0;
  float other_scaling = 1;

  std::vector<Cone> cones;            // One cone for each joint.
  std::vector<uint16_t> wide_joints;  // The joints that turn at least half of kOpposedAngle from the rest pose.
};

// Stands for a factor of scale that has no bound, as when a joint is scaled through zero.
inline constexpr float kUnboundedScale = 1e9f;

// Two rotations are *opposed* once their quaternions are this far apart. That is a rotation of nearly 180 degrees,
// where the shortest arc between them may flip.
inline constexpr double kOpposedAngle = glm::radians(88.0);

// Returns, for each joint, the metres in one unit of its translation, while all joints above it have their rest scale.
std::vector<float> TranslationUnits(const Skeleton& skeleton);

// Returns the angle between two unit quaternions, from 0 to pi, bit-identical on every machine.
double AngleBetween(const glm::dquat& a, const glm::dquat& b);

// Sets `is_opposed` for each joint whose rotation may differ by nearly 180 degrees between two poses of `clips`, or
// between such a pose and the rest pose. Returns whether there is any such joint.
bool MarkOpposedJoints(const Skeleton& skeleton, std::span<const ClipExtent* const> clips,
                       std::vector<bool>& is_opposed);

}  // namespace posecast
