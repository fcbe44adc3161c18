#include "posecast/pose/batch.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/pose/kernels/kernels.h"
#include "posecast/pose/kernels/morphs.h"

namespace posecast {

void PoseBatch::Run(const Skeleton& skeleton, std::span<const Recipe> recipes) {
  POSECAST_ASSERT(recipes.size() <= size_t{kCapacity});
  size_ = static_cast<int>(recipes.size());
  size_t operations = 0;
  for (const Recipe& recipe : recipes) operations += recipe.operations.size();
  if (samples_.size() < operations) samples_.resize(operations);

  internal::ClipSample* sample = samples_.data();
  bool has_uniform_scale = skeleton.has_uniform_scale();
  int translated = 0;
  int scaled = 0;
  int deepest = 0;
  for (const Recipe& recipe : recipes) {
    int depth = 0;
    for (const Operation& operation : recipe.operations) {
      const OperationInfo& info = operation.info();
      depth += info.stack_change;
      deepest = std::max(deepest, depth);
      if (operation.kind != Operation::Kind::kSample) {
        translated = std::max(translated, operation.JointsTranslated(skeleton));
        if (info.effect == OperationInfo::Effect::kScales) scaled = std::max(scaled, operation.index + 1);
        if (info.effect == OperationInfo::Effect::kResizes) scaled = std::max(scaled, skeleton.root_joints());
        continue;
      }
      const Clip& clip = recipe.clip(operation);
      // The keys are located here, where the lookups overlap, so that they do not stall the kernels one by one.
      *sample++ = {&clip, clip.Locate(operation.value)};
      translated = std::max(translated, clip.translations().joints);
      scaled = std::max(scaled, clip.scales().joints);
      has_uniform_scale &= clip.has_uniform_scale();
    }
    POSECAST_ASSERT(depth == 1 || skeleton.size() == 0);
  }
  shape_ = {&skeleton,  skeleton.size(), internal::RowStride(skeleton.size()),
            translated, scaled,          has_uniform_scale ? 1 : 3};
  if (shape_.joints == 0) return;

  // The last recipe's stack starts at its own pose, which leaves one spare pose above the deepest for a blended mask.
  const size_t lines = (kCapacity + deepest) * internal::kPoseRows * shape_.stride / internal::kMaxLanes;
  if (poses_.size() < lines) poses_.resize(lines);
  internal::RunRecipes(shape_, recipes, samples_.data(), poses_.front().lanes.data());

  const size_t morphs = skeleton.morphs().size();
  if (morphs == 0) return;
  morph_weights_.resize(kCapacity * morphs);
  for (size_t i = 0; i < recipes.size(); ++i)
    internal::RunMorphRecipe(skeleton, recipes[i], morph_stack_, std::span(morph_weights_).subspan(i * morphs, morphs));
}

void PoseBatch::ToModelSpace() {
  if (shape_.joints == 0) return;
  const size_t lines = shape_.stride * internal::kModelRows;
  if (model_.size() < lines) model_.resize(lines);
  internal::ComputeModelSpace(shape_, rows(0), size_, model_.front().lanes.data());
}

Transform PoseBatch::Model(int character, int joint) const {
  POSECAST_ASSERT(character < size_ && joint < shape_.joints && !model_.empty());
  if (!shape_.has_uniform_scale()) return Decompose(ModelMatrix(character, joint));
  const float* column = model_[joint * internal::kModelRows].lanes.data() + character;
  return {internal::ReadVector(column + internal::kTranslationRow * kCapacity, kCapacity),
          internal::ReadRotation(column, kCapacity), glm::vec3(column[internal::kScaleRow * kCapacity])};
}

glm::mat4 PoseBatch::ModelMatrix(int character, int joint) const {
  POSECAST_ASSERT(character < size_ && joint < shape_.joints && !model_.empty());
  if (shape_.has_uniform_scale()) return ToMatrix(Model(character, joint));
  const float* column = model_[joint * internal::kModelRows].lanes.data() + character;
  glm::mat4 matrix(1.0f);
  for (int axis = 0; axis < 4; ++axis) {
    matrix[axis] = glm::vec4(internal::ReadVector(column + 3 * axis * kCapacity, kCapacity), axis == 3 ? 1.0f : 0.0f);
  }
  return matrix;
}

}  // namespace posecast
