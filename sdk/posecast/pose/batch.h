#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast {

// Runs the recipes of a few characters on the vector kernels, and holds their poses until the next run. It is small
// enough to stay in cache: keep one for each thread, and use each batch of poses before making the next.
class PoseBatch {
 public:
  static constexpr int kCapacity = internal::kMaxLanes;

  // Computes local poses for up to kCapacity recipes, which must be well formed and made for `skeleton`.
  void Run(const Skeleton& skeleton, std::span<const Recipe> recipes);
  // Computes model space for the poses of the last Run.
  void ToModelSpace();

  int size() const { return size_; }
  const Skeleton& skeleton() const { return *shape_.skeleton; }
  // From these joints on, every pose of the batch has its rest translation, or its rest scale.
  int translated_joints() const { return shape_.translated; }
  int scaled_joints() const { return shape_.scaled; }

  Transform Local(int character, int joint) const { return shape_.Read(rows(character), joint); }

  // These need ToModelSpace. Only the matrix can hold the shear that non-uniform scale causes.
  Transform Model(int character, int joint) const;
  glm::mat4 ModelMatrix(int character, int joint) const;

  // For other kernels: see internal/rows.h.
  const internal::PoseShape& shape() const { return shape_; }
  const float* rows(int character) const {
    return reinterpret_cast<const float*>(poses_.data()) + character * internal::kPoseRows * shape_.stride;
  }

 private:
  struct alignas(64) Line {
    std::array<float, internal::kMaxLanes> lanes{};
  };

  internal::PoseShape shape_;
  int size_ = 0;
  std::vector<internal::ClipSample> samples_;
  std::vector<Line> poses_;  // A recipe's stack grows from its own pose over the later ones, which are not made yet.
  std::vector<Line> model_;
};

// The instruction set that the kernels run on, such as "AVX2".
std::string InstructionSet();

// All that this machine and build can run, best first.
std::vector<std::string> InstructionSets();

// Holds the kernels to one of InstructionSets(), for tests and benchmarks. No kernel may be running.
void UseInstructionSet(const std::string& name);

}  // namespace posecast
