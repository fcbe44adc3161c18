// Root motion: how a clip moves its character over the ground.
#pragma once

#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

// A translation in metres and a rotation about +Y, relative to the character's placement at the start of the move.
struct Motion {
  double x = 0;
  double z = 0;
  double turn = 0;  // Radians about +Y. Not wrapped, so that motions can be mixed.
  double y = 0;

  // These convert from and to the translation alone.
  static Motion Along(const glm::dvec3& travel) { return {travel.x, travel.z, 0, travel.y}; }
  glm::dvec3 travel() const { return {x, y, z}; }

  bool operator==(const Motion&) const = default;

  // Motions mix as weighted sums.
  Motion operator+(const Motion& other) const { return {x + other.x, z + other.z, turn + other.turn, y + other.y}; }
  Motion operator*(double weight) const { return {x * weight, z * weight, turn * weight, y * weight}; }

  // These return the move with its translation multiplied by `factor`, or rotated about +Y. Its turn stays the same.
  Motion Scaled(double factor) const { return {x * factor, z * factor, turn, y * factor}; }
  Motion Turned(double radians) const;

  // Composes two moves: returns this move followed by `next`, which starts where this move ends.
  Motion Then(const Motion& next) const;
  // Returns the relative move from the end of this move to the end of `other`. Both must have the same start.
  Motion To(const Motion& other) const;
};

// Applies `motion` to `placement`, in the placement's local space.
void Move(Placement& placement, const Motion& motion);

// Where a clip's root is over the ground, at each of its keys. The track is kept apart from the clip's keys, and in
// doubles, because graph logic reads it.
class RootTrack {
 public:
  RootTrack() = default;
  // `times` must ascend, and a jump is two keys at one time. `samples` has the root's position and heading at each
  // time.
  RootTrack(std::vector<double> times, std::vector<Motion> samples);

  bool empty() const { return times_.empty(); }
  const std::vector<double>& times() const { return times_; }
  const std::vector<Motion>& samples() const { return samples_; }
  // Returns the move from one time to another, which may be earlier. Both times are clamped to the track.
  Motion Between(double from, double to) const { return At(from).To(At(to)); }
  // Returns the move from one time to another, by way of `wraps` jumps from the time `closing` to the time `opening`.
  Motion Across(double from, double to, int64_t wraps, double opening, double closing) const;
  // Returns the length of the root's path from the first key up to `time`, in metres.
  double PathTo(double time) const;
  // Returns the first time at which that length reaches `metres`, clamped to the track.
  double TimeOfPath(double metres) const;

 private:
  // Returns the index of the first key that is later than `time`, which may be the number of keys.
  size_t KeyAfter(double time) const;
  // Returns the root's position and heading at `time`, interpolated linearly and clamped to the track.
  Motion At(double time) const;

  std::vector<double> times_;
  std::vector<Motion> samples_;
  std::vector<double> paths_;   // The length of the path up to each key.
  double keys_per_second_ = 0;  // The average rate of keys, from which KeyAfter guesses an index.
};

}  // namespace posecast
