#include "posecast/authoring/gaits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "posecast/base/assert.h"
#include "posecast/import/body/posture.h"

namespace posecast::authoring {
namespace {

constexpr double kSamplesPerSecond = 60;
constexpr double kLongestSeconds = 60;  // Longer clips are not measured.
// The heights below which a foot is surely or perhaps on the ground, as fractions of its highest lift.
constexpr float kSurelyDown = 0.2f;
constexpr float kPerhapsDown = 0.6f;
constexpr size_t kNoiseRatio = 4;  // A contact, or a gap in one, is noise if the longest is this many times as long.
constexpr size_t kFewestSamples = 12;  // Clips with fewer samples are too short to measure.

// The movement of one foot, at evenly spaced samples of a clip.
struct FootPath {
  // Returns whether the foot's height at `sample` is at most `share` of its highest lift.
  bool IsLow(size_t sample, float share) const { return heights[sample] <= share * highest; }

  // Takes the other path's samples wherever those are lower.
  void KeepLower(const FootPath& other) {
    POSECAST_ASSERT(other.heights.size() == heights.size());
    for (size_t i = 0; i < heights.size(); ++i) {
      if (other.heights[i] >= heights[i]) continue;
      heights[i] = other.heights[i];
      velocities[i] = other.velocities[i];
    }
  }

  std::vector<float> heights;         // The heights above the foot's lowest point.
  std::vector<glm::vec2> velocities;  // The velocities over the ground, relative to the hips.
  float highest = 0;                  // The greatest of `heights`.
};

// Returns the start and the length of each run of `value`. A run may wrap round the end of the loop.
std::vector<std::pair<size_t, size_t>> RunsOf(bool value, const std::vector<bool>& samples) {
  const size_t count = samples.size();
  std::vector<std::pair<size_t, size_t>> runs;
  for (size_t start = 0; start < count; ++start) {
    if (samples[start] != value || samples[(start + count - 1) % count] == value) continue;
    size_t& length = runs.emplace_back(start, 1).second;
    while (samples[(start + length) % count] == value) ++length;
  }
  return runs;
}

// Removes noise from `samples`, by inverting each run of `value` that is much shorter than the longest such run.
void FlipBriefRuns(bool value, std::vector<bool>& samples) {
  const auto runs = RunsOf(value, samples);
  size_t longest = 0;
  for (const auto& [start, length] : runs) longest = std::max(longest, length);
  for (const auto& [start, length] : runs) {
    for (size_t i = 0; i < length && kNoiseRatio * length < longest; ++i)
      samples[(start + i) % samples.size()] = !value;
  }
}

// Appends one foot's contacts to `all`. A foot is down while it is low and moves with the ground, whose velocity is
// `ground`. `step` is the seconds between samples.
void AddFootfalls(const FootPath& foot, const glm::vec2& ground, bool is_left, double first_time, double step,
                  std::vector<Footfall>& all) {
  const size_t count = foot.heights.size();
  std::vector<bool> is_down(count);
  for (size_t i = 0; i < count; ++i)
    is_down[i] = foot.IsLow(i, kPerhapsDown) && glm::dot(foot.velocities[i], ground) > 0.4f * glm::dot(ground, ground);
  FlipBriefRuns(false, is_down);
  FlipBriefRuns(true, is_down);
  for (const auto& [start, length] : RunsOf(true, is_down)) {
    const size_t end = start + length;
    all.push_back({is_left, first_time + static_cast<double>(start) * step,
                   first_time + static_cast<double>(end > count ? end - count : end) * step});
  }
}

// Estimates the ground's velocity relative to the hips, from the velocities of `planted` feet. A foot that is landing
// or lifting is low too, but slower, so this picks one of the faster samples.
glm::vec2 GroundVelocity(std::vector<glm::vec2> planted) {
  const glm::vec2 sum = std::accumulate(planted.begin(), planted.end(), glm::vec2(0.0f));
  std::ranges::sort(planted, {}, [&](const glm::vec2& each) { return glm::dot(each, sum); });
  return planted.empty() ? sum : planted[planted.size() * 2 / 3];
}

}  // namespace

bool PoseChanges(const Skeleton& skeleton, const RigClip& clip) {
  for (size_t key = 1; key < clip.keys->key_count(); ++key) {
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      if (clip.keys->Key(skeleton, key, joint) != clip.keys->Key(skeleton, 0, joint)) return true;
    }
  }
  return false;
}

Stride Stride::Of(const Skeleton& skeleton, const BodyParts& parts, const RigClip& clip) {
  const double seconds = clip.duration() - clip.loop_start;
  const auto count = static_cast<size_t>(std::lround(seconds * kSamplesPerSecond));
  if (!parts.has_feet() || count < kFewestSamples || seconds > kLongestSeconds) return {};
  const double step = seconds / static_cast<double>(count);
  const auto level = [](const glm::vec4& vector) { return glm::vec2(vector.x, vector.z); };
  const auto thigh_of = [&](int foot) {
    // Measure from the thighs, since the joint where the legs meet may be a root that stays behind.
    while (skeleton[foot].parent != parts.hips) foot = skeleton[foot].parent;
    return foot;
  };
  const auto middle = [&](const std::vector<glm::mat4>& pose) {
    return (pose[thigh_of(parts.feet[0])][3] + pose[thigh_of(parts.feet[1])][3]) / 2.0f;
  };

  std::vector<std::vector<glm::mat4>> poses(count + 1);
  for (size_t i = 0; i <= count; ++i)
    poses[i] = ModelPoseAt(skeleton, *clip.keys, clip.loop_start + static_cast<double>(i) * step);
  const auto path_of = [&](int joint) {
    FootPath path;
    const auto from_middle = [&](size_t i) { return level(poses[i][joint][3] - middle(poses[i])); };
    for (size_t i = 0; i < count; ++i) {
      path.heights.push_back(poses[i][joint][3].y);
      path.velocities.push_back((from_middle(i + 1) - from_middle(i)) / static_cast<float>(step));
    }
    const float lowest = std::ranges::min(path.heights);
    for (float& height : path.heights) height -= lowest;
    return path;
  };

  std::array<FootPath, 2> feet = {path_of(parts.feet[0]), path_of(parts.feet[1])};
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    // Follow the toes too, since they land first when the body goes backwards.
    for (size_t side = 0; side < feet.size(); ++side) {
      if (skeleton[joint].parent == parts.feet[side]) feet[side].KeepLower(path_of(joint));
    }
  }

  std::vector<glm::vec2> planted;
  for (FootPath& foot : feet) {
    foot.highest = std::ranges::max(foot.heights);
    for (size_t i = 0; i < count; ++i) {
      if (foot.IsLow(i, kSurelyDown)) planted.push_back(foot.velocities[i]);
    }
  }
  const glm::vec2 ground = GroundVelocity(planted);
  const std::vector<glm::mat4>& first = poses.front();
  const float leg = std::max(glm::distance(first[parts.feet[0]][3], middle(first)), 1e-6f);
  Stride stride{.speed = glm::length(ground)};
  if (stride.speed < 0.1 * leg) return {};
  stride.direction = -glm::normalize(glm::vec3(ground.x, 0, ground.y));

  std::vector<Footfall>& all = stride.footfalls;
  AddFootfalls(feet[0], ground, true, clip.loop_start, step, all);
  AddFootfalls(feet[1], ground, false, clip.loop_start, step, all);
  std::ranges::sort(all, {}, &Footfall::time);
  std::ranges::rotate(all, std::ranges::find(all, true, &Footfall::is_left));
  const auto clashes = [](const Footfall& a, const Footfall& b) { return a.is_left == b.is_left || a.time == b.time; };
  if (all.size() < 2 || std::ranges::adjacent_find(all, clashes) != all.end()) all.clear();
  return stride;
}

}  // namespace posecast::authoring
