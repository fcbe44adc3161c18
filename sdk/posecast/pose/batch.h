// Computes poses from recipes, several characters at a time. This is the entry point of the SIMD kernels.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "posecast/pose/kernels/rows.h"
#include "posecast/pose/recipe.h"

namespace posecast {

// Runs the recipes of a few characters on the SIMD kernels, and holds their poses until the next run. It is small
// enough to stay in cache: keep one for each thread, and use each batch of poses before making the next.
class PoseBatch {
 public:
  static constexpr int kCapacity = internal::kMaxLanes;

  // Computes local poses for up to kCapacity recipes, which must be well formed and made for `skeleton`.
  void Run(const Skeleton& skeleton, std::span<const Recipe> recipes);
  // Converts the poses of the last Run to model space, for Model and ModelMatrix.
  void ToModelSpace();

  // Returns how many poses the last Run made.
  int size() const { return size_; }
  const Skeleton& skeleton() const { return *shape_.skeleton; }
  // These return how many joints, counted from joint 0, may differ from their rest translation or their rest scale. All
  // later joints have the rest value in every pose of the batch.
  int translated_joints() const { return shape_.translated; }
  int scaled_joints() const { return shape_.scaled; }

  // Returns the joint's transform relative to its parent. `character` is an index in the recipes of the last Run.
  Transform Local(int character, int joint) const { return shape_.Read(rows(character), joint); }
  // Returns the weight of each of the skeleton's morph targets.
  std::span<const float> MorphWeights(int character) const {
    const size_t morphs = skeleton().morphs().size();
    return std::span(morph_weights_).subspan(character * morphs, morphs);
  }

  // These return the joint's transform relative to the character, once ToModelSpace has been called. Only the matrix
  // can hold the shear that non-uniform scale causes.
  Transform Model(int character, int joint) const;
  glm::mat4 ModelMatrix(int character, int joint) const;

  // These give other kernels the poses in the layout that kernels/rows.h describes.
  const internal::PoseShape& shape() const { return shape_; }
  const float* rows(int character) const {
    return reinterpret_cast<const float*>(poses_.data()) + character * internal::kPoseRows * shape_.stride;
  }

 private:
  // One SIMD vector of floats, aligned for the widest instruction set.
  struct alignas(64) CacheLine {
    std::array<float, internal::kMaxLanes> lanes{};
  };

  internal::PoseShape shape_;
  int size_ = 0;
  std::vector<internal::ClipSample> samples_;  // The clip and keys of each kSample operation, in order.
  // The local poses. While a recipe runs, it uses the slots of the later poses, which are not computed yet, as its
  // stack.
  std::vector<CacheLine> poses_;
  std::vector<CacheLine> model_;      // The poses in model space, with a character in each lane.
  std::vector<float> morph_weights_;  // The first character's weights, then the second's, and so on.
  std::vector<float> morph_stack_;
};

// Returns the name of the instruction set that the kernels run on, such as "AVX2".
std::string InstructionSet();

// Returns the names of all instruction sets that this machine and build can run, best first.
std::vector<std::string> InstructionSets();

// Makes the kernels use one of InstructionSets(), for tests and benchmarks. No kernel may be running.
void UseInstructionSet(const std::string& name);

}  // namespace posecast
