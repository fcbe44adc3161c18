// Animation clips, in the packed form that the kernels sample.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "posecast/pose/morph_keys.h"
#include "posecast/pose/skeleton.h"

namespace posecast {

// Two times less than this many seconds apart are equal.
inline constexpr double kTimeTolerance = 1e-5;

// An animation in its runtime form: whole poses at key times that all joints share. Between two keys, rotations are
// interpolated spherically (slerp), and translations and scales linearly.
class Clip {
 public:
  // A joint may rotate by at most 60 degrees between neighbouring keys, and this is the cosine of half that angle.
  // Within it, the kernels' polynomial approximation of slerp is accurate to 0.01 mm a metre.
  static constexpr float kWidestArc = 0.866f;
  static constexpr float kRotationUnit = 32767.0f;  // The stored integer that stands for 1 in a quaternion.

  // The keys of one part of a transform: rotation, translation or scale. They are stored only for the leading `joints`
  // joints, up to the last one that needs them. Skeletons are in breadth-first order, so fingers and faces, which many
  // clips leave still, come last.
  template <typename Number>
  struct Keys {
    int joints = 0;
    // Laid out as [key][component][joint], then padding for a SIMD load to read past the end.
    std::vector<Number> numbers;
  };

  // A point in the clip, as a key and the fraction of the way from that key to the next.
  struct Position {
    size_t key = 0;  // The key's index. It is never the last key's.
    float fraction = 0;
  };

  // `times` are in seconds and ascend from 0. Two keys at one time are a step, at which the pose jumps. `poses` has a
  // pose of `skeleton` for each time. At least the first `keyed_joints` joints get rotation keys, even if they do not
  // rotate.
  Clip(const Skeleton& skeleton, std::span<const float> times, std::span<const Transform> poses, int keyed_joints = 0,
       MorphKeys morph_keys = {});

  // Returns the clip's length, in seconds.
  float duration() const { return duration_; }
  size_t key_count() const { return key_count_; }
  // Returns how much memory the clip takes.
  size_t bytes() const;
  // Returns whether the pose jumps anywhere.
  bool has_steps() const { return has_steps_; }
  // Returns whether every scale in the clip is the same along all three axes.
  bool has_uniform_scale() const { return has_uniform_scale_; }

  // Returns the keys around `time`, which is in seconds and is clamped to the clip.
  Position Locate(float time) const {
    time = std::min(std::max(time, 0.0f), duration_);
    if (!times_.empty()) return Search(time);
    const double keys = time * keys_per_second_;
    const int64_t key = std::min(static_cast<int64_t>(keys), static_cast<int64_t>(key_count_) - 2);
    return {static_cast<size_t>(key), static_cast<float>(keys - static_cast<double>(key))};
  }
  // Returns the time of key number `key`, in seconds.
  float KeyTime(size_t key) const;
  // Unpacks one joint's transform at one key. `skeleton` must be the one that the clip was made for.
  Transform Key(const Skeleton& skeleton, size_t key, int joint) const;

  // These return the packed keys. Joints past those that have keys of translation or scale keep their rest values.
  const Keys<int16_t>& rotations() const { return rotations_; }
  const Keys<float>& translations() const { return translations_; }
  const Keys<float>& scales() const { return scales_; }
  const MorphKeys& morph_keys() const { return morph_keys_; }
  // A joint without rotation keys has one constant, or *held*, rotation. held_rotations() returns those as four rows
  // (x, y, z, w), with a column for each joint from first_held() on. first_held() is the index of the first joint with
  // a held rotation, rounded down to the start of a SIMD vector.
  int first_held() const { return first_held_; }
  const float* held_rotations() const { return held_rotations_.data(); }

 private:
  // Locates a time among keys that are unevenly spaced.
  Position Search(float time) const;
  // Builds `first_keys_`.
  void IndexTimes();
  // Returns the index of the cell of `first_keys_` that the time falls in.
  size_t CellAt(float time) const;

  float duration_;
  size_t key_count_;
  double keys_per_second_ = 0;  // With unevenly spaced keys, this is the cells of `first_keys_` a second.
  std::vector<float> times_;    // The keys' times, or empty if they are evenly spaced.
  // Uneven times are found through a grid with about one cell for each key. This holds the last key before each cell.
  std::vector<uint32_t> first_keys_;
  Keys<int16_t> rotations_;
  Keys<float> translations_;
  Keys<float> scales_;
  std::vector<float> held_rotations_;
  int first_held_ = 0;
  bool has_uniform_scale_ = true;
  bool has_steps_ = false;
  MorphKeys morph_keys_;
};

}  // namespace posecast
