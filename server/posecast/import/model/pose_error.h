#pragma once

#include <span>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// Measures how far one pose of a skeleton is from another where a player would see it: in model space, at the joints
// and at points around them.
class PoseError {
 public:
  explicit PoseError(const Skeleton& skeleton);

  // Metres.
  double Between(std::span<const Transform> source, std::span<const Transform> copy);

  // What a stored clip may be off by: at most 0.5 mm on a person, and in proportion on rigs of other sizes.
  double tolerance() const;
  // The diagonal of the box around the joints at rest, or 1 if they coincide.
  double extent() const { return extent_; }
  // How far from a joint the points around it are.
  double reach() const { return extent_ / 20; }
  // The metres in one unit of the joint's own space, at rest.
  double rest_scale(int joint) const { return joint == kNoJoint ? 1 : rest_scales_[joint]; }

 private:
  void ToModel(std::span<const Transform> pose, std::vector<glm::dmat4x3>& model) const;

  const Skeleton& skeleton_;
  double extent_ = 1;
  std::vector<double> rest_scales_;
  std::vector<glm::dmat4x3> source_;
  std::vector<glm::dmat4x3> copy_;
};

}  // namespace posecast
