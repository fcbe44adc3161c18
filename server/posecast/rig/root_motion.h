#pragma once

#include <vector>

#include "posecast/pose/transform.h"

namespace posecast {

// A move, in the frame that it starts from.
struct Motion {
  double x = 0;
  double z = 0;
  double turn = 0;  // Radians about +Y. Not wrapped, so that motions can be mixed.
  double y = 0;

  bool operator==(const Motion&) const = default;

  // Motions mix as weighted sums.
  Motion operator+(const Motion& other) const { return {x + other.x, z + other.z, turn + other.turn, y + other.y}; }
  Motion operator*(double weight) const { return {x * weight, z * weight, turn * weight, y * weight}; }

  // This, followed by `next` from where this ends.
  Motion Then(const Motion& next) const;
  // The move from where this ends to where `other` does.
  Motion To(const Motion& other) const;
};

// Moves a character in its own frame.
void Move(Placement& placement, const Motion& motion);

// Where a clip's root is over the ground. It is kept apart from the clip's keys, and in doubles, because logic reads
// it.
class RootTrack {
 public:
  RootTrack() = default;
  // `times` ascend, and a step is two keys at one time.
  RootTrack(std::vector<double> times, std::vector<Motion> places);

  bool empty() const { return times_.empty(); }
  const std::vector<double>& times() const { return times_; }
  const std::vector<Motion>& places() const { return places_; }
  // The move from one time to another, which may be earlier. Both are clamped to the track.
  Motion Between(double from, double to) const { return At(from).To(At(to)); }

 private:
  size_t KeyAfter(double time) const;
  Motion At(double time) const;

  std::vector<double> times_;
  std::vector<Motion> places_;
  double keys_per_second_ = 0;
};

}  // namespace posecast
