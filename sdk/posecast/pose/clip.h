#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// Two times less than this many seconds apart are equal.
inline constexpr double kTimeTolerance = 1e-5;

// An animation in its runtime form: whole poses at key times that all joints share. Between two keys rotations
// follow the arc, and translations and scales the line.
class Clip {
 public:
  // Neighbouring keys of a joint must be no further apart than this cosine of half their angle (60 degrees), within
  // which the kernels' polynomial follows the arc to 0.01 mm a metre.
  static constexpr float kWidestArc = 0.866f;
  static constexpr float kRotationUnit = 32767.0f;

  // Keys are stored only for the leading `joints` joints, up to the last one that needs them. Skeletons are in
  // breadth-first order, so fingers and faces, which many clips leave still, come last.
  template <typename Number>
  struct Keys {
    int joints = 0;
    std::vector<Number> numbers;  // [key][component][joint], then room for a vector to read past the end.
  };

  struct Position {
    size_t key = 0;  // Never the last.
    float fraction = 0;
  };

  // `times` ascend from 0, and a step is two keys at one time. `poses` has a pose of `skeleton` for each time.
  // At least the first `keyed_joints` get keys of rotation, even if they do not turn.
  Clip(const Skeleton& skeleton, std::span<const float> times, std::span<const Transform> poses, int keyed_joints = 0);

  float duration() const { return duration_; }
  size_t key_count() const { return key_count_; }
  size_t bytes() const;
  // Whether the pose jumps anywhere.
  bool has_steps() const { return has_steps_; }
  bool has_uniform_scale() const { return has_uniform_scale_; }

  // Clamps `time` to the clip.
  Position Locate(float time) const {
    time = std::min(std::max(time, 0.0f), duration_);
    if (!times_.empty()) return Search(time);
    const double keys = time * keys_per_second_;
    const int64_t key = std::min(static_cast<int64_t>(keys), static_cast<int64_t>(key_count_) - 2);
    return {static_cast<size_t>(key), static_cast<float>(keys - static_cast<double>(key))};
  }
  float KeyTime(size_t key) const;
  Transform Key(const Skeleton& skeleton, size_t key, int joint) const;

  const Keys<int16_t>& rotations() const { return rotations_; }
  const Keys<float>& translations() const { return translations_; }  // Later joints are at rest.
  const Keys<float>& scales() const { return scales_; }              // Likewise.
  // For the joints without keys: four rows, which start at the vector that has the first of them.
  int first_held() const { return first_held_; }
  const float* held_rotations() const { return held_rotations_.data(); }

 private:
  Position Search(float time) const;
  void IndexTimes();
  size_t CellAt(float time) const;

  float duration_;
  size_t key_count_;
  double keys_per_second_ = 0;
  std::vector<float> times_;  // Empty if they are evenly spaced.
  // Uneven times are found through a grid of about a cell a key. This is the last key before each cell.
  std::vector<uint32_t> first_keys_;
  Keys<int16_t> rotations_;
  Keys<float> translations_;
  Keys<float> scales_;
  std::vector<float> held_rotations_;
  int first_held_ = 0;
  bool has_uniform_scale_ = true;
  bool has_steps_ = false;
};

}  // namespace posecast
