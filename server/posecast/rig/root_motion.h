// Root motion: how a clip moves its character over the ground.
#pragma once

#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

// A move, in metres, in the frame of the character at the move's start.
struct Motion {
  double x = 0;
  double z = 0;
  double turn = 0;  // Radians about +Y. Not wrapped, so that motions can be mixed.
  double y = 0;

  bool operator==(const Motion&) const = default;

  // Motions mix as weighted sums.
  Motion operator+(const Motion& other) const { return {x + other.x, z + other.z, turn + other.turn, y + other.y}; }
  Motion operator*(double weight) const { return {x * weight, z * weight, turn * weight, y * weight}; }

  // Returns this move followed by `next`, which starts where this one ends.
  Motion Then(const Motion& next) const;
  // Returns the move from where this one ends to where `other` ends.
  Motion To(const Motion& other) const;
};

// Moves a character in its own frame.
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

 private:
  // Returns the index of the first key that is later than `time`, which may be the number of keys.
  size_t KeyAfter(double time) const;
  Motion At(double time) const;

  std::vector<double> times_;
  std::vector<Motion> samples_;
  double keys_per_second_ = 0;
};

}  // namespace posecast
