#include "posecast/import/bake/bake.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/bake/heading.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/rig/portable_math.h"
#include "posecast/rig/references.h"

namespace posecast {
namespace {

// Three, because a symmetric curve crosses its chord in the middle.
constexpr std::array kProbes = {0.25, 0.5, 0.75};
constexpr double kChoosingShare = 0.6;  // Of the time that baking takes.
constexpr double kShortestSpan = 10 * kTimeTolerance;

struct Key {
  float time = 0;
  std::vector<Transform> pose;
  Motion ground;  // Its turn is wrapped.
};

Transform Interpolate(const Transform& from, const Transform& to, double fraction) {
  const auto share = static_cast<float>(fraction);
  return {glm::mix(from.translation, to.translation, share), PortableSlerp(from.rotation, to.rotation, fraction),
          glm::mix(from.scale, to.scale, share)};
}

// The source clip as a function of time.
class SourcePoses {
 public:
  SourcePoses(const Skeleton& skeleton, const ModelClip& clip, const BakeOptions& options)
      : skeleton_(skeleton), clip_(clip), root_(options.root) {
    if (root_) {
      if (root_->turn) heading_.emplace(skeleton, clip, root_->joint);
      first_height_ = ModelMatrix(skeleton, Pose(0, Side::kAfter), root_->joint)[3].y;
      first_ground_ = GroundOf(0, Pose(0, Side::kAfter), *root_);
      travel_ = GroundOf(clip.duration, Pose(clip.duration, Side::kAfter), *root_) + first_ground_ * -1;
      if (root_->is_steady) travel_.turn = WholeTurn(*root_);
    }
    first_ = At(0).pose;
    last_ = At(clip.duration).pose;
    closing_seconds_ = std::min(options.closing_seconds, loop_seconds());
  }

  bool has_tumble() const { return heading_ && heading_->has_tumble(); }
  double loop_seconds() const { return double{clip_.duration} - clip_.loop_start; }

  Key At(double time, Side side = Side::kAfter) const {
    Key key{static_cast<float>(time), Pose(time, side)};
    if (root_) {
      key.ground = root_->is_steady && clip_.duration > 0
                       ? first_ground_ + travel_ * (std::max(time - clip_.loop_start, 0.0) / loop_seconds())
                       : GroundOf(time, key.pose, *root_);
      TakeOut(key.ground, root_->joint, key.pose);
    }
    if (const double left = clip_.duration - time; closing_seconds_ > 0 && left < closing_seconds_)
      CloseGap(glm::smoothstep(0.0, 1.0, 1 - left / closing_seconds_), key.pose);
    return key;
  }

 private:
  std::vector<Transform> Pose(double time, Side side) const {
    std::vector<Transform> pose(skeleton_.size());
    clip_.sample(time, side, pose);
    return pose;
  }

  // Adding a share of the gap, instead of fading to the first pose, keeps the movement's own speed.
  void CloseGap(double share, std::vector<Transform>& pose) const {
    for (size_t joint = 0; joint < pose.size(); ++joint) {
      const Transform closed = Interpolate(last_[joint], first_[joint], share);
      pose[joint].translation += closed.translation - last_[joint].translation;
      pose[joint].scale += closed.scale - last_[joint].scale;
      if (first_[joint].rotation != last_[joint].rotation)
        pose[joint].rotation =
            glm::normalize(closed.rotation * glm::conjugate(last_[joint].rotation) * pose[joint].rotation);
    }
  }

  Motion GroundOf(double time, const std::vector<Transform>& pose, const RootChoice& choice) const {
    const glm::dmat4 model = ModelMatrix(skeleton_, pose, choice.joint);
    return {choice.x ? model[3].x : 0, choice.z ? model[3].z : 0, heading_ ? heading_->At(time, pose) : 0,
            choice.y ? model[3].y - first_height_ : 0};
  }

  // It may be more than half a turn.
  double WholeTurn(const RootChoice& choice) const {
    double turn = 0;
    const auto go_to = [&](double time) {
      turn += portable::Wrap(GroundOf(time, Pose(time, Side::kAfter), choice).turn - turn);
    };
    std::ranges::for_each(clip_.times, go_to);
    go_to(clip_.duration);
    return turn;
  }

  void TakeOut(const Motion& ground, int root, std::vector<Transform>& pose) const {
    const glm::dmat4 model = ModelMatrix(skeleton_, pose, root);
    const glm::dmat4 parent = ModelMatrix(skeleton_, pose, skeleton_[root].parent);
    const double volume = glm::determinant(parent);
    if (volume == 0) return;
    const glm::dmat4 to_parent = glm::inverse(parent);
    // In a mirrored space, a turn goes the other way round.
    const glm::dvec3 up = glm::normalize(glm::dvec3(to_parent[1])) * (volume < 0 ? -1.0 : 1.0);
    const auto [sine, cosine] = portable::SinCos(-ground.turn / 2);
    const Motion rest = ground.To({.x = model[3].x, .z = model[3].z, .y = model[3].y});
    pose[root].translation = to_parent * glm::dvec4(rest.x, rest.y, rest.z, 1);
    pose[root].rotation = glm::dquat(cosine, up * sine) * glm::dquat(pose[root].rotation);
  }

  const Skeleton& skeleton_;
  const ModelClip& clip_;
  std::optional<RootChoice> root_;
  double first_height_ = 0;
  std::optional<RootHeading> heading_;  // Absent if the turn stays in the pose.
  Motion first_ground_;
  Motion travel_;
  std::vector<Transform> first_;
  std::vector<Transform> last_;
  double closing_seconds_ = 0;
};

class Baker {
 public:
  Baker(const Skeleton& skeleton, const ModelClip& clip, const BakeOptions& options)
      : skeleton_(skeleton), clip_(clip), options_(options), source_(skeleton, clip, options), error_(skeleton) {}

  // False if the clip is too large.
  bool ChooseKeys() {
    const std::vector<float> times = SourceTimes();
    if (times.size() * skeleton_.size() > kMaxJointKeysInClip) return false;
    Key last = source_.At(0);
    Keep(last);
    for (size_t i = 1; i < times.size(); ++i) {
      const Key before = source_.At(times[i], Side::kBefore);
      Key after = source_.At(times[i]);
      const bool steps = Distance(before, after) > error_.tolerance() / 20;
      KeepSpan(last, steps ? before : after);
      if (steps) Keep(after);
      last = std::move(after);
      Tell(0, kChoosingShare, i, times.size());
    }
    return !TooLarge();
  }

  bool IsInRange() const {
    return std::ranges::all_of(poses_, [](const Transform& key) {
      return glm::length(glm::dvec3(key.translation)) + glm::length(glm::dvec3(key.scale)) <= 4 * kMaxDistance;
    });
  }

  // Exporters key every channel, with rounding noise on those that do not move. Making those still saves their keys.
  void RemoveNoise() {
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const Transform& rest = skeleton_[joint].rest;
      const double unit = error_.rest_scale(skeleton_[joint].parent);
      Settle(joint, &Transform::translation, rest.translation, unit > 0 ? 4e-6 * error_.extent() / unit : 0);
      Settle(joint, &Transform::scale, rest.scale, 1e-5 * glm::length(rest.scale));
      Settle(joint, &Transform::rotation, glm::quat(poses_[joint].rotation), 5e-6);
    }
    for (Transform& transform : poses_) transform.scale = WithoutScaleNoise(transform.scale);
  }

  // Revision 1 took the twist for the heading throughout, and spread a steady root and a loop's closing from time 0.
  bool DiffersFromRevision1() const {
    const bool is_steady = options_.root && options_.root->is_steady;
    return source_.has_tumble() ||
           (clip_.loop_start > 0 && (is_steady || options_.closing_seconds > source_.loop_seconds()));
  }

  std::shared_ptr<const Clip> MakeClip() const { return std::make_shared<const Clip>(skeleton_, times_, poses_); }
  RootTrack MakeRootTrack() const { return {{times_.begin(), times_.end()}, grounds_}; }

  // Reads the stored keys back, so that rounding and everything else that was done to them counts.
  double Measure(const Clip& clip) {
    double worst = 0;
    std::vector<Transform> stored(skeleton_.size());
    const auto compare = [&](size_t key, double fraction, Side side) {
      for (int joint = 0; joint < skeleton_.size(); ++joint) {
        stored[joint] = Interpolate(clip.Key(skeleton_, key, joint), clip.Key(skeleton_, key + 1, joint), fraction);
      }
      const auto time = glm::mix<double>(clip.KeyTime(key), clip.KeyTime(key + 1), fraction);
      worst = std::max(worst, error_.Between(source_.At(time, side).pose, stored));
    };
    for (size_t key = 0; key + 1 < clip.key_count(); ++key) {
      if (clip.KeyTime(key + 1) - clip.KeyTime(key) < kShortestSpan / 2) continue;
      // Other fractions than the keys were chosen by, to see what those missed.
      for (const double fraction : {0.0, 0.35, 0.65}) compare(key, fraction, Side::kAfter);
      Tell(kChoosingShare, 1, key, clip.key_count());
    }
    compare(clip.key_count() - 2, 1, Side::kAfter);
    return worst;
  }

 private:
  std::vector<float> SourceTimes() const {
    std::vector<float> times = {0, clip_.duration};
    MergeTimes(clip_.times, times);
    times.erase(std::ranges::unique(times, [](float a, float b) { return b - a < kTimeTolerance; }).begin(),
                times.end());
    return times;
  }

  void Tell(double from, double to, size_t done, size_t all) const {
    if (done % 256 == 1 && options_.on_progress)
      options_.on_progress(glm::mix(from, to, static_cast<double>(done) / static_cast<double>(all)));
  }

  bool TooLarge() const { return poses_.size() > kMaxJointKeysInClip; }

  void Keep(const Key& key) {
    if (TooLarge()) return;
    times_.push_back(key.time);
    poses_.insert(poses_.end(), key.pose.begin(), key.pose.end());
    const double turn = grounds_.empty() ? 0 : grounds_.back().turn;
    grounds_.push_back({key.ground.x, key.ground.z, turn + portable::Wrap(key.ground.turn - turn), key.ground.y});
  }

  // Keeps `to`, after the keys that it takes to get there from `from`.
  void KeepSpan(const Key& from, const Key& to) {
    const float middle_time = (from.time + to.time) / 2;
    const bool can_split = std::min(middle_time - from.time, to.time - middle_time) >= kShortestSpan && !TooLarge();
    if (!can_split || Fits(from, to)) return Keep(to);
    const Key middle = source_.At(middle_time);
    KeepSpan(from, middle);
    KeepSpan(middle, to);
  }

  bool Fits(const Key& from, const Key& to) {
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      if (std::abs(glm::dot(from.pose[joint].rotation, to.pose[joint].rotation)) < Clip::kWidestArc) return false;
    }
    Key between = from;
    Motion travel = to.ground + from.ground * -1;
    travel.turn = portable::Wrap(travel.turn);
    return std::ranges::all_of(kProbes, [&](double fraction) {
      for (int joint = 0; joint < skeleton_.size(); ++joint) {
        between.pose[joint] = Interpolate(from.pose[joint], to.pose[joint], fraction);
      }
      between.ground = from.ground + travel * fraction;
      // The rest of the tolerance is left for rounding.
      return Distance(source_.At(glm::mix<double>(from.time, to.time, fraction)), between) <= 0.4 * error_.tolerance();
    });
  }

  double Distance(const Key& a, const Key& b) {
    const Motion gap = a.ground + b.ground * -1;
    return error_.Between(a.pose, b.pose) + std::sqrt(gap.x * gap.x + gap.z * gap.z) +
           std::abs(portable::Wrap(gap.turn)) * error_.extent() / 2;
  }

  // Sets a channel to `value` throughout, if it never strays further than `noise`.
  template <typename Channel>
  void Settle(int joint, Channel Transform::* channel, const Channel& value, double noise) {
    for (size_t at = joint; at < poses_.size(); at += skeleton_.size()) {
      if (glm::length(poses_[at].*channel + -value) > noise) return;
    }
    for (size_t at = joint; at < poses_.size(); at += skeleton_.size()) poses_[at].*channel = value;
  }

  const Skeleton& skeleton_;
  const ModelClip& clip_;
  const BakeOptions& options_;
  SourcePoses source_;
  PoseError error_;
  std::vector<float> times_;
  std::vector<Transform> poses_;
  std::vector<Motion> grounds_;
};

}  // namespace

absl::StatusOr<BakedClip> Bake(const Skeleton& skeleton, const ModelClip& source, const BakeOptions& options) {
  Baker baker(skeleton, source, options);
  if (!baker.ChooseKeys()) {
    return absl::InvalidArgumentError(
        fmt::format("clip {} needs more than the limit of {} keys times joints; cut it up", Quoted(source.name),
                    kMaxJointKeysInClip));
  }
  if (!baker.IsInRange())
    return absl::InvalidArgumentError(
        fmt::format("clip {} has a position or a scale that is over {:g}", Quoted(source.name), kMaxDistance));
  baker.RemoveNoise();
  RigClip clip{.name = source.name, .keys = baker.MakeClip()};
  if (options.root) clip.root = baker.MakeRootTrack();
  clip.error = baker.Measure(*clip.keys);
  clip.loop_start = source.loop_start;
  return BakedClip{std::move(clip), baker.DiffersFromRevision1()};
}

}  // namespace posecast
