#include "posecast/pose/clip.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast {
namespace {

// The poses that a clip is made from. A single pose counts as two keys, so that there is always a pair to sample.
struct KeyPoses {
  std::span<const Transform> poses;
  int joints;
  size_t keys;

  // Returns the transform of `joint` at `key`. A key past the last pose gives the last pose.
  const Transform& at(size_t key, int joint) const {
    return poses[std::min(key * joints, poses.size() - joints) + joint];
  }

  // Returns one past the last joint for which some key satisfies `needs_keys`.
  template <typename Predicate>
  int CountLeadingJoints(Predicate needs_keys) const {
    for (int joint = joints - 1; joint >= 0; --joint) {
      for (size_t key = 0; key < keys; ++key) {
        if (needs_keys(at(key, joint), joint)) return joint + 1;
      }
    }
    return 0;
  }
};

// Returns whether `times` are at equal intervals from 0, within float rounding.
bool EvenlySpaced(std::span<const float> times) {
  const double step = times.back() / static_cast<double>(times.size() - 1);
  for (size_t key = 1; key < times.size(); ++key) {
    // Files hold times as floats, whose rounding grows with the time.
    if (times[key] == times[key - 1] || std::abs(times[key] - key * step) > 2e-7 * (1 + times[key])) return false;
  }
  return true;
}

// Converts the rotations to 16-bit keys, up to the last joint that turns and for at least `keyed_joints` joints.
Clip::Keys<int16_t> PackRotations(const KeyPoses& source, int keyed_joints) {
  Clip::Keys<int16_t> packed;
  packed.joints = source.CountLeadingJoints([&](const Transform& key, int joint) {
    const glm::quat& first = source.at(0, joint).rotation;
    return key.rotation != first && key.rotation != -first;
  });
  packed.joints = std::max(packed.joints, keyed_joints);
  packed.numbers.resize(source.keys * 4 * packed.joints + internal::kMaxLanes);
  for (int joint = 0; joint < packed.joints; ++joint) {
    glm::quat previous = source.at(0, joint).rotation;
    for (size_t key = 0; key < source.keys; ++key) {
      // Matching signs here saves the kernels doing it for every sample.
      glm::quat rotation = source.at(key, joint).rotation;
      if (glm::dot(rotation, previous) < 0) rotation = -rotation;
      previous = rotation;
      const glm::vec4 units = glm::vec4(rotation.x, rotation.y, rotation.z, rotation.w) * Clip::kRotationUnit;
      for (int component = 0; component < 4; ++component) {
        packed.numbers[(key * 4 + component) * packed.joints + joint] =
            static_cast<int16_t>(std::lround(units[component]));
      }
    }
  }
  return packed;
}

// Packs the translations or the scales, as `channel` selects, up to the last joint that differs from its rest value.
Clip::Keys<float> PackVectors(const Skeleton& skeleton, const KeyPoses& source, glm::vec3 Transform::* channel) {
  Clip::Keys<float> packed;
  packed.joints = source.CountLeadingJoints(
      [&](const Transform& key, int joint) { return key.*channel != skeleton[joint].rest.*channel; });
  packed.numbers.resize(source.keys * 3 * packed.joints + internal::kMaxLanes);
  for (size_t key = 0; key < source.keys; ++key) {
    for (int joint = 0; joint < packed.joints; ++joint) {
      internal::WriteVector(source.at(key, joint).*channel, &packed.numbers[key * 3 * packed.joints + joint],
                            packed.joints);
    }
  }
  return packed;
}

// Returns one joint's translation or scale at a key, or `rest` if the joint has no keys.
glm::vec3 VectorKey(const Clip::Keys<float>& keys, size_t key, int joint, const glm::vec3& rest) {
  return joint < keys.joints ? internal::ReadVector(&keys.numbers[key * 3 * keys.joints + joint], keys.joints) : rest;
}

}  // namespace

Clip::Clip(const Skeleton& skeleton, std::span<const float> times, std::span<const Transform> poses, int keyed_joints,
           MorphKeys morph_keys)
    : duration_(times.back()), key_count_(std::max<size_t>(times.size(), 2)), morph_keys_(std::move(morph_keys)) {
  POSECAST_ASSERT(times.size() * skeleton.size() == poses.size());
  if (times.size() > 1 && EvenlySpaced(times)) {
    keys_per_second_ = static_cast<double>(key_count_ - 1) / duration_;
  } else if (times.size() > 1) {
    times_.assign(times.begin(), times.end());
    has_steps_ = std::ranges::adjacent_find(times) != times.end();
    IndexTimes();
  }

  const KeyPoses source{poses, skeleton.size(), key_count_};
  rotations_ = PackRotations(source, keyed_joints);
  translations_ = PackVectors(skeleton, source, &Transform::translation);
  scales_ = PackVectors(skeleton, source, &Transform::scale);
  has_uniform_scale_ = std::ranges::all_of(poses, internal::IsUniform, &Transform::scale);

  first_held_ = rotations_.joints / internal::kMaxLanes * internal::kMaxLanes;
  const int stride = internal::RowStride(skeleton.size()) - first_held_;
  held_rotations_.resize(4 * stride);
  for (int column = 0; column < stride; ++column) {
    const int joint = first_held_ + column;
    internal::WriteRotation((joint < skeleton.size() ? poses[joint] : Transform()).rotation, &held_rotations_[column],
                            stride);
  }
}

void Clip::IndexTimes() {
  first_keys_.resize(key_count_ + 2);
  keys_per_second_ = static_cast<double>(key_count_) / std::max<double>(duration_, kTimeTolerance);
  for (size_t key = 1; key + 1 < key_count_; ++key) ++first_keys_[CellAt(times_[key]) + 1];
  std::partial_sum(first_keys_.begin(), first_keys_.end(), first_keys_.begin());
}

size_t Clip::CellAt(float time) const {
  return std::min(static_cast<int64_t>(time * keys_per_second_), static_cast<int64_t>(key_count_));
}

size_t Clip::bytes() const {
  const size_t floats = times_.size() + translations_.numbers.size() + scales_.numbers.size() + held_rotations_.size() +
                        morph_keys_.times.size() + morph_keys_.weights.size();
  return sizeof(Clip) + floats * sizeof(float) + rotations_.numbers.size() * sizeof(int16_t) +
         first_keys_.size() * sizeof(uint32_t);
}

Clip::Position Clip::Search(float time) const {
  // With the tolerance, a playhead that lands on a step is after it however its time was rounded.
  const auto reached = static_cast<float>(time + kTimeTolerance);
  const size_t cell = CellAt(reached);
  const float* next = &times_[first_keys_[cell] + 1];
  const float* last = &times_[first_keys_[cell + 1] + 1];
  // Most cells hold one key at most, and need no search.
  next = last - next > 1 ? std::upper_bound(next, last, reached) : next + ((next != last) & (*next <= reached));
  const float start = next[-1];
  const float fraction = *next > start ? std::clamp((time - start) / (*next - start), 0.0f, 1.0f) : 1.0f;
  return {static_cast<size_t>(next - times_.data() - 1), fraction};
}

float Clip::KeyTime(size_t key) const {
  return times_.empty() ? static_cast<float>(static_cast<double>(duration_) * key / (key_count_ - 1)) : times_[key];
}

Transform Clip::Key(const Skeleton& skeleton, size_t key, int joint) const {
  POSECAST_ASSERT(key < key_count_ && joint >= 0 && joint < skeleton.size());
  const Transform& rest = skeleton[joint].rest;
  Transform transform{
      VectorKey(translations_, key, joint, rest.translation), {}, VectorKey(scales_, key, joint, rest.scale)};
  if (const int row = rotations_.joints; joint < row) {
    const int16_t* column = &rotations_.numbers[key * 4 * row + joint];
    transform.rotation = glm::normalize(glm::quat(column[3 * row], column[0], column[row], column[2 * row]));
  } else {
    transform.rotation = internal::ReadRotation(&held_rotations_[joint - first_held_],
                                                internal::RowStride(skeleton.size()) - first_held_);
  }
  return transform;
}

}  // namespace posecast
