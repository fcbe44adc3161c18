// Works out which way a humanoid's file has it stand, and finds a pose in which it stands straight.
#pragma once

#include <span>

#include "posecast/import/retarget/body.h"

namespace posecast {

// The directions and the size of a humanoid in one pose.
struct Bearing {
  Bearing(const Humanoid& humanoid, const RigidPose& pose);

  // Whether the legs are roughly in line with the trunk, whichever way that points.
  bool is_stretched_out() const { return straightness > 0.75; }
  // Whether the body is on its feet, taking +Y as up.
  bool is_upright() const { return up.y > 0.7; }

  glm::dvec3 up{0.0};    // The direction from the ankles to the head.
  glm::dvec3 left{0.0};  // The direction from the right hip and shoulder to the left ones.
  double leg_length = 0;
  // It is 1 if both legs are straight and in line with the trunk, and falls as they bend or spread.
  double straightness = 1;
};

// Whether the skeleton rests on all fours, as an animal does whose front legs are named like arms.
bool RestsOnAllFours(const Humanoid& humanoid, const RigidPose& rest);

// Whether the toes point backwards, judging by the names of the sides. Those are then the viewer's left and right.
bool HasSidesReversed(const NamedSkeleton& skeleton, const Humanoid& humanoid, const RigidPose& rest);

// Returns the rotation, by quarter turns, after which the humanoid stands along +Y and faces +Z. The rest pose decides
// where it can. If `is_capture` is true, the clips decide, since motion capture starts out facing anywhere.
glm::dmat3 FindStandardAxes(const Humanoid& humanoid, const RigidPose& rest, std::span<const RigidPose> clips,
                            bool is_capture);

// A pose in which a humanoid stands along +Y and faces +Z.
struct StandingPose {
  RigidPose pose;
  // True for a pose that an artist made to rig the model in, such as a T-pose or an A-pose. It is false for a pose that
  // was taken from animation.
  bool is_neutral = false;
};

// Returns the rest pose if it is neutral, or else the pose that the mesh was bound in. Failing both, it returns the
// mean of the straightest of `clips`.
StandingPose FindStandingPose(const RigidSkeleton& skeleton, const Humanoid& humanoid,
                              std::span<const Binding> bindings, std::span<const RigidPose> clips);

}  // namespace posecast
