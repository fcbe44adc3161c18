// Computes a few joints of a recipe's pose, with the same bits on every machine.
//
// The kernels of PoseBatch are many times as fast, but their last bits depend on the processor. So graph logic, which
// must be deterministic, uses this class when it needs to know where a joint is, as when it locks a foot.
#pragma once

#include <span>
#include <vector>

#include "posecast/pose/kernels/pose_editor.h"
#include "posecast/pose/recipe.h"

namespace posecast {

// Samples the rotation of `joint` in `clip`. It approximates slerp between two keys with the first terms of the
// polynomial that the kernels use, so the result is not quite of unit length.
inline glm::dquat SampleRotation(const Skeleton& skeleton, const Clip& clip, Clip::Position at, int joint) {
  const auto& [row, numbers] = clip.rotations();
  if (joint >= row) return clip.Key(skeleton, 0, joint).rotation;
  const auto rotation_at = [row](const int16_t* column) {
    return glm::dquat(column[3 * row], column[0], column[row], column[2 * row]) * (1.0 / Clip::kRotationUnit);
  };
  const glm::dquat from = rotation_at(&numbers[at.key * 4 * row + joint]);
  const glm::dquat to = rotation_at(&numbers[(at.key + 1) * 4 * row + joint]);
  const double bend = glm::dot(from, to) - 1;
  const auto weight = [bend](double t) {
    return t * (1 + (t * t - 1) * (1.0 / 3) * bend * (1 + (t * t - 4) * 0.1 * bend));
  };
  return from * weight(1 - double{at.fraction}) + to * weight(at.fraction);
}

// Runs recipes one joint at a time. It keeps its buffers between runs, and is for one thread.
class ExactPose {
 public:
  // Computes the joints in `wanted`, and all that they depend on. The recipe must be well formed.
  void Run(const Skeleton& skeleton, const Recipe& recipe, std::span<const int> wanted);
  // Computes the skeleton's first `count` joints.
  void RunFirst(const Skeleton& skeleton, const Recipe& recipe, int count);
  // Computes every joint, and the weights of the morph targets.
  void RunAll(const Skeleton& skeleton, const Recipe& recipe);

  // These read a joint that the last run computed. Local is relative to the joint's parent.
  Transform Local(int joint) const { return shape_.Read(stack_.data(), joint); }
  glm::dmat4 ModelMatrix(int joint) { return editor().ModelMatrix(joint); }
  // Returns how far the joint has turned about +Y from the rest pose, as a kLockFeet measures it.
  double Heading(int joint);
  // Returns the weights that RunAll computed.
  std::span<const float> morph_weights() const { return morph_weights_; }

 private:
  internal::PoseEditor editor() { return {shape_, stack_.data()}; }
  // Runs the recipe for the joints that are marked in `is_needed_`, and for those that its operations name.
  void RunMarked(const Skeleton& skeleton, const Recipe& recipe);
  // Runs one operation, whose result goes in the pose at `top`. The poses that it pops follow that one.
  void RunOperation(const Recipe& recipe, const Operation& operation, float* top);
  // Returns the result of a kMix, kMixThree or kAdd for one joint.
  Transform Combine(const Recipe& recipe, const Operation& operation, const float* top, int joint) const;
  size_t pose_size() const { return size_t{internal::kPoseRows} * shape_.stride; }

  internal::PoseShape shape_;
  std::vector<float> stack_;  // Poses in the layout of kernels/rows.h. Only the columns of `joints_` mean anything.
  std::vector<uint8_t> is_needed_;
  std::vector<int> joints_;  // The joints that are computed.
  std::vector<float> morph_stack_;
  std::vector<float> morph_weights_;
};

}  // namespace posecast
