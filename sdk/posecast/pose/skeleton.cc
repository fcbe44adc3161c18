#include "posecast/pose/skeleton.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/prefetch.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast {

Skeleton::Skeleton(std::vector<Joint> joints, std::vector<Morph> morphs)
    : joints_(std::move(joints)), morphs_(std::move(morphs)) {
  std::ranges::transform(morphs_, std::back_inserter(rest_weights_), &Morph::rest);
  morphs_by_name_.resize(morphs_.size());
  std::iota(morphs_by_name_.begin(), morphs_by_name_.end(), 0);
  std::ranges::sort(morphs_by_name_, {}, [this](int morph) -> const std::string& { return morphs_[morph].name; });
  std::ranges::transform(joints_, std::back_inserter(rest_pose_), &Joint::rest);
  const int stride = internal::RowStride(size());
  rest_rows_.resize(internal::kPoseRows * stride);
  // The padding holds identities, so that no lane of a kernel ever divides by zero.
  for (int joint = 0; joint < stride; ++joint) {
    const Transform rest = joint < size() ? joints_[joint].rest : Transform{};
    internal::WriteJoint(rest, rest_rows_.data() + joint, stride);
    has_uniform_scale_ &= internal::IsUniform(rest.scale);
    if (joint < size() && joints_[joint].parent == kNoJoint) root_joints_ = joint + 1;
  }
}

std::optional<int> Skeleton::Find(std::string_view name) const {
  const auto found = std::ranges::find(joints_, name, &Joint::name);
  if (found == joints_.end()) return std::nullopt;
  return static_cast<int>(found - joints_.begin());
}

std::optional<int> Skeleton::FindMorph(std::string_view name) const {
  const auto found = std::ranges::find(morphs_, name, &Morph::name);
  if (found == morphs_.end()) return std::nullopt;
  return static_cast<int>(found - morphs_.begin());
}

bool Skeleton::IsAbove(int ancestor, int joint) const {
  if (joint <= ancestor) return false;
  while (joint > ancestor) joint = joints_[joint].parent;
  return joint == ancestor;
}

void MixPoses(std::span<const Transform> from, std::span<const Transform> to, float share, std::span<Transform> out) {
  POSECAST_ASSERT(from.size() >= out.size() && to.size() >= out.size());
  // Both poses have often waited long enough to leave the cache.
  Prefetch<4>(from, from.size());
  Prefetch<4>(to, to.size());
  for (size_t joint = 0; joint < out.size(); ++joint) out[joint] = Mix(from[joint], to[joint], share);
}

void ToModelSpace(const Skeleton& skeleton, std::span<const Transform> local, std::span<glm::mat4> model) {
  POSECAST_ASSERT(std::ssize(local) >= skeleton.size() && std::ssize(model) >= skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    model[joint] = parent == kNoJoint ? ToMatrix(local[joint]) : model[parent] * local[joint];
  }
}

}  // namespace posecast
