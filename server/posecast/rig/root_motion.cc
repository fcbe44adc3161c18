#include "posecast/rig/root_motion.h"

#include <algorithm>
#include <utility>

#include "posecast/pose/clip.h"
#include "posecast/rig/portable_math.h"

namespace posecast {
namespace {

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

RootTrack::RootTrack(std::vector<double> times, std::vector<Motion> places)
    : times_(std::move(times)), places_(std::move(places)) {}

size_t RootTrack::KeyAfter(double time) const {
  // Without branches, which no processor could predict.
  const double* first = times_.data();
  for (size_t count = times_.size(); count > 1; count -= count / 2) first += first[count / 2] <= time ? count / 2 : 0;
  return first - times_.data() + (*first <= time ? 1 : 0);
}

Motion RootTrack::At(double time) const {
  const size_t next = KeyAfter(time + kTimeTolerance);
  if (next == 0) return places_.front();
  if (next == times_.size()) return places_.back();
  const double fraction = std::max(0.0, (time - times_[next - 1]) / (times_[next] - times_[next - 1]));
  return places_[next - 1] + (places_[next] + places_[next - 1] * -1) * fraction;
}

}  // namespace posecast
