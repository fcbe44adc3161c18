// Finds the path over the ground that a clip's body takes, for a target whose root joint is to carry it.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/bake/heading.h"
#include "posecast/import/retarget/body.h"

namespace posecast {

// Returns the lowest joint above the body's hips that rests on the ground, or kNoJoint.
int FindGroundRoot(const Body& body);

// Collects the source's poses at a clip's keys, and gives the root's move and turn at each.
class RootPath {
 public:
  // The arguments must outlive this object.
  RootPath(const Body& source, const ModelClip& clip);

  // Records the source's pose at the next key, in both its forms.
  void Add(double time, std::span<const Transform> local, const RigidPose& pose);

  // Returns the root's offset from its rest position at each of the keys' `times`, and its turn. The source's own root
  // gives them if it moves. If only the hips travel or turn, the root follows them without their sway. In a clip that
  // ends where it started, the root stays still.
  std::vector<RigidJoint> Finish(std::span<const float> times) const;

 private:
  const Body& source_;
  int root_;
  RootHeading heading_;
  std::vector<RigidJoint> roots_;
  std::vector<glm::dvec3> hips_;  // The pelvis's x and z, with its heading in radians as y.
};

}  // namespace posecast
