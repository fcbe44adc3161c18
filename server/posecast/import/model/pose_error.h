// Measures the visible difference between two poses, which decides how many keys a baked clip needs.
#pragma once

#include <span>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// Measures how far one pose of a skeleton is from another where a player would see it: in model space, at the joints
// and at points around them.
class PoseError {
 public:
  // The skeleton must outlive this object.
  explicit PoseError(const Skeleton& skeleton);

  // Returns the largest distance in metres between the poses `source` and `copy`, at any joint or point around one.
  double Between(std::span<const Transform> source, std::span<const Transform> copy);

  // Returns the error in metres that a stored clip may have: at most 0.5 mm on a person, and in proportion on rigs of
  // other sizes.
  double tolerance() const;
  // Returns the skeleton's size in metres: the diagonal of the box around its joints at rest, or 1 if they coincide.
  double extent() const { return extent_; }
  // Returns the distance in metres from a joint to the points around it that are compared.
  double probe_distance() const { return extent_ / 20; }
  // Returns the metres in one unit of the joint's own space, at rest.
  double rest_scale(int joint) const { return joint == kNoJoint ? 1 : rest_scales_[joint]; }

 private:
  void ComputeModelMatrices(std::span<const Transform> pose, std::vector<glm::dmat4x3>& model) const;

  const Skeleton& skeleton_;
  double extent_ = 1;
  std::vector<double> rest_scales_;
  // Scratch space for the model-space matrices of the two poses.
  std::vector<glm::dmat4x3> source_;
  std::vector<glm::dmat4x3> copy_;
};

}  // namespace posecast
