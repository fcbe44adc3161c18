#include "posecast/import/heading.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "posecast/rig/portable_math.h"

namespace posecast {
namespace {

// Cosines of the angle by which the root has tilted from how it was at time 0.
constexpr double kNearlyUpright = 0.7;  // 45 degrees.
constexpr double kPastLevel = -0.05;    // 93 degrees.
constexpr double kUpsideDown = -0.7;    // 135 degrees.

// Neighbouring samples are at most 16 degrees apart, unless the clip steps between them.
constexpr double kLeastDotOfSamples = 0.99;
constexpr double kShortestSampleSeconds = 0.002;

double Uprightness(const glm::dquat& change) { return 2 * (change.y * change.y + change.w * change.w) - 1; }

double TwistAboutY(const glm::dquat& change) { return portable::Wrap(2 * portable::Atan2(change.y, change.w)); }

}  // namespace

RootHeading::RootHeading(const Skeleton& skeleton, const ModelClip& clip, int root) : skeleton_(skeleton), root_(root) {
  std::vector<Transform> first_pose(skeleton.size());
  clip.sample(0, Side::kAfter, first_pose);
  first_rotation_ = Decompose(ModelMatrix(skeleton, first_pose, root)).rotation;

  const std::vector<Sample> samples = SampleRoot(clip);
  const auto uprightness = [&](size_t sample) { return Uprightness(samples[sample].change); };
  std::vector<std::pair<size_t, size_t>> ranges;
  for (size_t next = 1; next < samples.size(); ++next) {
    if (!(uprightness(next) < kNearlyUpright)) continue;
    // A tilt runs between the moments on either side of it at which the root is most upright.
    size_t first = next - 1;
    while (first > 0 && uprightness(first - 1) > uprightness(first)) --first;
    while (next + 1 < samples.size() &&
           (uprightness(next) < kNearlyUpright || uprightness(next + 1) > uprightness(next)))
      ++next;
    if (!IsTumble(std::span(samples).subspan(first, next - first + 1))) continue;
    // Two somersaults in a row are one tumble.
    if (ranges.empty() || ranges.back().second < first) ranges.emplace_back(first, next);
    ranges.back().second = next;
  }
  for (const auto& [first, last] : ranges)
    tumbles_.push_back(FollowTumble(std::span(samples).subspan(first, last - first + 1)));
}

double RootHeading::At(double time, std::span<const Transform> pose) const {
  const auto tumble =
      std::ranges::lower_bound(tumbles_, time, {}, [](const Tumble& each) { return each.times.back(); });
  if (tumble == tumbles_.end() || time <= tumble->times.front()) return TwistAboutY(ChangeIn(pose));
  const auto& [times, headings] = *tumble;
  const size_t next = std::ranges::lower_bound(times, time) - times.begin();
  const double fraction = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return portable::Wrap(glm::mix(headings[next - 1], headings[next], fraction));
}

glm::dquat RootHeading::ChangeIn(std::span<const Transform> pose) const {
  return glm::dquat(Decompose(ModelMatrix(skeleton_, pose, root_)).rotation) * glm::conjugate(first_rotation_);
}

std::vector<RootHeading::Sample> RootHeading::SampleRoot(const ModelClip& clip) const {
  std::vector<Transform> pose(skeleton_.size());
  const auto sample_at = [&](double time) {
    clip.sample(time, Side::kAfter, pose);
    return Sample{time, ChangeIn(pose)};
  };
  std::vector<float> times = {0, clip.duration};
  MergeTimes(clip.times, times);
  std::vector<Sample> samples = {sample_at(0)};
  for (const double time : times) {
    if (time <= samples.back().time) continue;
    std::vector<Sample> ahead = {sample_at(time)};
    while (!ahead.empty()) {
      const Sample& from = samples.back();
      const Sample to = ahead.back();
      if (std::abs(glm::dot(from.change, to.change)) < kLeastDotOfSamples &&
          to.time - from.time > kShortestSampleSeconds) {
        ahead.push_back(sample_at((from.time + to.time) / 2));
      } else {
        samples.push_back(to);
        ahead.pop_back();
      }
    }
  }
  return samples;
}

bool RootHeading::IsTumble(std::span<const Sample> samples) {
  double least_upright = 1;
  double twist = 0;
  for (size_t i = 1; i < samples.size(); ++i) {
    least_upright = std::min(least_upright, Uprightness(samples[i].change));
    twist += portable::Wrap(TwistAboutY(samples[i].change) - TwistAboutY(samples[i - 1].change));
  }
  // A roll over one shoulder never gets upside down, but its twist still makes a whole turn, which a fall's does not.
  return least_upright < kUpsideDown || (least_upright < kPastLevel && std::abs(twist) > std::numbers::pi);
}

RootHeading::Tumble RootHeading::FollowTumble(std::span<const Sample> samples) {
  // The root tumbles about that axis of its own which stays most level, and the bearing of that axis shows its turn.
  glm::dmat3 spread(0.0);
  for (const Sample& sample : samples) {
    const glm::dvec3 up = glm::conjugate(sample.change) * glm::dvec3(0, 1, 0);
    spread += glm::outerProduct(up, up);
  }
  const auto [sine, cosine] = portable::SinCos(portable::Atan2(2 * spread[0][2], spread[0][0] - spread[2][2]) / 2);
  const glm::dvec3 axle(-sine, 0, cosine);
  const auto bearing = [&](const Sample& sample) {
    const glm::dvec3 direction = sample.change * axle;
    return portable::Atan2(direction.x, direction.z);
  };

  Tumble tumble{{samples.front().time}};
  std::vector<double> progress = {0};
  double turn = 0;
  for (size_t i = 1; i < samples.size(); ++i) {
    const double step = portable::Wrap(bearing(samples[i]) - bearing(samples[i - 1]));
    turn += step;
    tumble.times.push_back(samples[i].time);
    progress.push_back(progress.back() + std::abs(step) + 1e-9);
  }
  // The axle wobbles when the root leans, so it only says when the turn is made, and how many times round it goes.
  // The twist gives the exact turn, if the root ends upright.
  const double before = TwistAboutY(samples.front().change);
  if (Uprightness(samples.back().change) >= kNearlyUpright)
    turn += portable::Wrap(TwistAboutY(samples.back().change) - before - turn);
  for (const double done : progress) tumble.headings.push_back(before + turn * done / progress.back());
  return tumble;
}

}  // namespace posecast
