#include "posecast/import/bake/heading.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "posecast/base/assert.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// Cosines of the angle by which the root has tilted from how it was at time 0.
constexpr double kNearlyUpright = 0.7;  // 45 degrees.
constexpr double kNearlyLevel = 0.2;    // 78 degrees.
constexpr double kPastLevel = -0.05;    // 93 degrees.
constexpr double kUpsideDown = -0.35;   // 110 degrees.

// An axle is the axis that a tumble turns about, and its bearing is its direction over the ground. This is the sine of
// the steepest slope, 60 degrees, at which an axle still has a clear bearing.
constexpr double kSteepestAxle = 0.87;

// An interval is bisected until its samples' quaternions have this dot product (16 degrees apart), or until it is as
// short as kShortestSampleSeconds, as happens where the clip steps.
constexpr double kMinDotOfSamples = 0.99;
constexpr double kShortestSampleSeconds = 0.002;

// Returns the cosine of the angle by which the rotation tilts the vertical.
double Uprightness(const glm::dquat& change) { return 2 * (change.y * change.y + change.w * change.w) - 1; }

// Returns the twist of `change` about +Y in radians, as in a swing-twist decomposition.
double TwistAboutY(const glm::dquat& change) { return portable::Wrap(2 * portable::Atan2(change.y, change.w)); }

}  // namespace

RootHeading::RootHeading(const Skeleton& skeleton, const ModelClip& clip, int root) : skeleton_(skeleton), root_(root) {
  std::vector<Transform> first_pose(skeleton.size());
  clip.sample(0, StepSide::kAfter, first_pose);
  first_rotation_ = Decompose(ModelMatrix(skeleton, first_pose, root)).rotation;

  const std::vector<Sample> samples = SampleRoot(clip);
  const auto uprightness = [&](size_t sample) { return Uprightness(samples[sample].change); };
  std::vector<std::pair<size_t, size_t>> ranges;
  for (size_t next = 1; next < samples.size(); ++next) {
    if (!(uprightness(next) < kNearlyUpright)) continue;
    // The root is tilted at this sample. Widen the range in both directions, to where the root is most upright.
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
  if (tumble == tumbles_.end() || time <= tumble->times.front()) return TwistAboutY(RotationSinceStart(pose));
  const auto& [times, headings] = *tumble;
  const size_t next = std::ranges::lower_bound(times, time) - times.begin();
  const double fraction = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return portable::Wrap(glm::mix(headings[next - 1], headings[next], fraction));
}

glm::dquat RootHeading::RotationSinceStart(std::span<const Transform> pose) const {
  return glm::dquat(Decompose(ModelMatrix(skeleton_, pose, root_)).rotation) * glm::conjugate(first_rotation_);
}

std::vector<RootHeading::Sample> RootHeading::SampleRoot(const ModelClip& clip) const {
  std::vector<Transform> pose(skeleton_.size());
  const auto sample_at = [&](double time) {
    clip.sample(time, StepSide::kAfter, pose);
    return Sample{time, RotationSinceStart(pose)};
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
      if (std::abs(glm::dot(from.change, to.change)) < kMinDotOfSamples &&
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
  // Unlike a fall, a dive comes back up. A roll over one shoulder never gets upside down, but its twist still makes a
  // whole turn.
  const bool ends_upright = Uprightness(samples.back().change) >= kNearlyUpright;
  return least_upright < kUpsideDown || (least_upright < kPastLevel && ends_upright) ||
         (least_upright < kNearlyLevel && std::abs(twist) > std::numbers::pi);
}

std::vector<std::vector<double>> RootHeading::MeasureTurns(std::span<const Sample> samples) {
  const auto turns_of_axle = [&](const glm::dvec3& axle) {
    const auto bearing = [&](size_t sample) {
      const glm::dvec3 direction = samples[sample].change * axle;
      return portable::Atan2(direction.x, direction.z);
    };
    std::vector<double> turns;
    for (size_t i = 1; i < samples.size(); ++i) turns.push_back(portable::Wrap(bearing(i) - bearing(i - 1)));
    return turns;
  };

  // A somersault goes about that axis of the root which stays most level, and the bearing of that axis shows its turn.
  glm::dmat3 spread(0.0);
  for (const Sample& sample : samples) {
    const glm::dvec3 up = glm::conjugate(sample.change) * glm::dvec3(0, 1, 0);
    spread += glm::outerProduct(up, up);
  }
  const auto [sine, cosine] = portable::SinCos(portable::Atan2(2 * spread[0][2], spread[0][0] - spread[2][2]) / 2);
  std::vector<std::vector<double>> measures = {turns_of_axle({-sine, 0, cosine})};

  // A body that lies down and then rolls over has no one axle, but none of its steps is about the vertical.
  std::vector<double>& about_vertical = measures.emplace_back();
  glm::dvec3 axle(0.0);
  for (size_t i = 1; i < samples.size(); ++i) {
    glm::dquat step = samples[i].change * glm::conjugate(samples[i - 1].change);
    if (step.w < 0) step = -step;
    about_vertical.push_back(TwistAboutY(step));
    axle += glm::conjugate(samples[i].change) * glm::dvec3(step.x, step.y, step.z);
  }

  // A roll over one shoulder goes about an axle that slopes.
  const auto has_bearing = [&](const Sample& sample) {
    return std::abs((sample.change * axle).y) < kSteepestAxle * glm::length(axle);
  };
  if (glm::length(axle) > 1 && std::ranges::all_of(samples, has_bearing)) measures.push_back(turns_of_axle(axle));
  return measures;
}

RootHeading::Tumble RootHeading::FollowTumble(std::span<const Sample> samples) {
  POSECAST_ASSERT(samples.size() >= 2);
  // Each measure from MeasureTurns wobbles when the root leans, so it is trusted only for when the turn is made, and
  // for how many times round it goes. The twist gives the exact turn, if the root ends upright.
  const double before = TwistAboutY(samples.front().change);
  const bool ends_upright = Uprightness(samples.back().change) >= kNearlyUpright;
  const auto whole_turn = [&](const std::vector<double>& steps) {
    const double turn = std::accumulate(steps.begin(), steps.end(), 0.0);
    if (!ends_upright) return turn;
    return turn + portable::Wrap(TwistAboutY(samples.back().change) - before - turn);
  };
  // A measure that does not suit the tumble swings about, so choose the one that varies least. If the root does not end
  // upright, nothing corrects a measure that drifts, and the one that turns least is the safest.
  const std::vector<double> steps = std::ranges::min(MeasureTurns(samples), {}, [&](const std::vector<double>& each) {
    if (!ends_upright) return std::abs(whole_turn(each));
    double swing = std::abs(whole_turn(each) - std::accumulate(each.begin(), each.end(), 0.0));
    for (const double step : each) swing += std::abs(step);
    return swing;
  });

  std::vector<double> progress = {0};
  for (const double step : steps) progress.push_back(progress.back() + std::abs(step) + 1e-9);
  const double turn = whole_turn(steps);
  Tumble tumble;
  for (size_t i = 0; i < samples.size(); ++i) {
    tumble.times.push_back(samples[i].time);
    tumble.headings.push_back(before + turn * progress[i] / progress.back());
  }
  return tumble;
}

}  // namespace posecast
