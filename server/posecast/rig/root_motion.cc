#include "posecast/rig/root_motion.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/pose/clip.h"
#include "posecast/pose/portable_math.h"

namespace posecast {

Motion Motion::Turned(double radians) const {
  if (radians == 0) return *this;
  const auto [sine, cosine] = portable::SinCos(radians);
  return {cosine * x + sine * z, cosine * z - sine * x, turn, y};
}

Motion Motion::Then(const Motion& next) const { return *this + next.Turned(turn); }

Motion Motion::To(const Motion& other) const { return (other + *this * -1).Turned(-turn); }

void Move(Placement& placement, const Motion& motion) {
  if (motion.travel() != glm::dvec3(0.0)) placement.position += placement.rotation * motion.travel();
  if (motion.turn == 0) return;
  const auto [sine, cosine] = portable::SinCos(motion.turn / 2);
  placement.rotation = glm::normalize(placement.rotation * glm::dquat(cosine, 0, sine, 0));
}

RootTrack::RootTrack(std::vector<double> times, std::vector<Motion> samples)
    : times_(std::move(times)), samples_(std::move(samples)) {
  POSECAST_ASSERT(times_.size() == samples_.size());
  if (!empty() && times_.back() > 0) keys_per_second_ = static_cast<double>(times_.size() - 1) / times_.back();
  paths_.resize(samples_.size());
  for (size_t key = 1; key < samples_.size(); ++key)
    paths_[key] = paths_[key - 1] + glm::distance(samples_[key - 1].travel(), samples_[key].travel());
}

Motion RootTrack::Across(double from, double to, int64_t wraps, double opening, double closing) const {
  if (wraps == 0) return Between(from, to);
  Motion motion = Between(from, closing);
  for (int64_t loop = 1; loop < wraps; ++loop) motion = motion.Then(Between(opening, closing));
  return motion.Then(Between(opening, to));
}

double RootTrack::PathTo(double time) const {
  POSECAST_ASSERT(!empty());
  const size_t next = KeyAfter(time + kTimeTolerance);
  return next == 0 ? 0 : paths_[next - 1] + glm::distance(samples_[next - 1].travel(), At(time).travel());
}

double RootTrack::TimeOfPath(double metres) const {
  POSECAST_ASSERT(!empty());
  const size_t next = std::ranges::lower_bound(paths_, std::min(metres, paths_.back())) - paths_.begin();
  if (next == 0) return 0;
  const double fraction = std::min((metres - paths_[next - 1]) / (paths_[next] - paths_[next - 1]), 1.0);
  return times_[next - 1] + (times_[next] - times_[next - 1]) * fraction;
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
