#include "posecast/rig/root_motion.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/pose/clip.h"
#include "posecast/rig/portable_math.h"

namespace posecast {
namespace {

// Returns the motion with its travel rotated about +Y.
Motion Turned(const Motion& motion, double radians) {
  if (radians == 0) return motion;
  const auto [sine, cosine] = portable::SinCos(radians);
  return {cosine * motion.x + sine * motion.z, cosine * motion.z - sine * motion.x, motion.turn, motion.y};
}

}  // namespace

Motion Motion::Then(const Motion& next) const { return *this + Turned(next, turn); }

Motion Motion::To(const Motion& other) const { return Turned(other + *this * -1, -turn); }

void Move(Placement& placement, const Motion& motion) {
  if (const glm::dvec3 travel(motion.x, motion.y, motion.z); travel != glm::dvec3(0.0))
    placement.position += placement.rotation * travel;
  if (motion.turn == 0) return;
  const auto [sine, cosine] = portable::SinCos(motion.turn / 2);
  placement.rotation = glm::normalize(placement.rotation * glm::dquat(cosine, 0, sine, 0));
}

RootTrack::RootTrack(std::vector<double> times, std::vector<Motion> samples)
    : times_(std::move(times)), samples_(std::move(samples)) {
  POSECAST_ASSERT(times_.size() == samples_.size());
  if (!empty() && times_.back() > 0) keys_per_second_ = static_cast<double>(times_.size() - 1) / times_.back();
}

size_t RootTrack::KeyAfter(double time) const {
  // Keys are evenly spaced, apart from a few that import has added, so a guess is usually right.
  const auto even = static_cast<size_t>(static_cast<int64_t>(std::clamp(time * keys_per_second_, 0.0, 1e9)));
  for (size_t guess = std::max<size_t>(even, 1); guess < std::min(even + 3, times_.size()); ++guess) {
    if (times_[guess - 1] <= time && time < times_[guess]) return guess;
  }
  return std::ranges::upper_bound(times_, time) - times_.begin();
}

Motion RootTrack::At(double time) const {
  POSECAST_ASSERT(!empty());
  const size_t next = KeyAfter(time + kTimeTolerance);
  if (next == 0) return samples_.front();
  if (next == times_.size()) return samples_.back();
  const double fraction = std::max(0.0, (time - times_[next - 1]) / (times_[next] - times_[next - 1]));
  return samples_[next - 1] + (samples_[next] + samples_[next - 1] * -1) * fraction;
}

}  // namespace posecast
