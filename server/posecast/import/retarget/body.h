// What retargeting knows of one skeleton: how it stands, how large it is, and where its feet meet the ground.
#pragma once

#include <optional>
#include <vector>

#include "posecast/import/humanoid/humanoid.h"
#include "posecast/import/model/model.h"
#include "posecast/import/model/rigid_pose.h"

namespace posecast {

// An arm or a leg that IK can bend in the middle. A creature's may have more than one joint in each half.
struct BendingLimb {
  std::vector<int> upper;  // The joints from the top of the limb to just above its knee or elbow.
  std::vector<int> lower;  // The joints from the knee or elbow to just above the end.
  int end = kNoJoint;
  glm::dvec3 bulge{0.0};  // The direction in which the knee or elbow sticks out as the limb bends, in the rest pose.
};

// A point of the mesh that touches the ground while its foot is flat.
struct SolePoint {
  int joint = kNoJoint;
  glm::dvec3 offset{0.0};  // The vector from the joint, in the rest pose.
  double height = 0;       // The point's height while the foot is flat.
};

// A leg, with the two points of its foot that it stands on: the ankle, which is the leg's end, and the ball.
struct Leg {
  BendingLimb limb;
  glm::dvec3 ball{0.0};  // The vector from the ankle to the ball of the foot, in the rest pose.
  // The heights of the two points while the foot is flat on the ground.
  double ankle_height = 0;
  double ball_height = 0;
  int toes = kNoJoint;
  std::vector<SolePoint> sole;  // The heel and the tip, if the foot has a mesh. They are kept out of the ground.
};

// A skeleton that has been turned to stand along +Y and face +Z. Lengths are in the model's own units.
struct Body {
  // Returns the point whose travel is the body's: the middle between a humanoid's thighs, or a creature's hips.
  glm::dvec3 Pelvis(const RigidPose& pose) const;
  // Returns the mean height of the ankles while the feet are on the ground.
  double AnkleHeight() const;

  RigidSkeleton skeleton;
  std::optional<Humanoid> humanoid;  // Absent for another kind of creature.
  int hips = kNoJoint;
  // For each joint, the turn from its rest pose to the *T-pose*: standing straight, with the arms out, the palms down
  // and the toes ahead. Two bodies are in the same pose when their joints have turned alike from their T-poses. A
  // creature's rest pose stands in for its T-pose.
  std::vector<glm::dquat> t_pose;
  std::vector<Leg> legs;
  double leg_length = 0;  // The length by which travel is scaled from one body to another.
  glm::dvec3 home{0.0};   // The point on the ground under the pelvis of the body at rest.
};

// Returns a few hundred poses, spread over the clips, from which a body can be measured.
std::vector<RigidPose> SamplePoses(const RigidSkeleton& skeleton, std::span<const ModelClip> clips);

// Returns the value that the share `share` of `values` are below. There must be at least one.
double Percentile(std::vector<double> values, double share);

}  // namespace posecast
