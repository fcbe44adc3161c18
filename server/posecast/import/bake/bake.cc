#include "posecast/import/bake/bake.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/bake/bake_morphs.h"
#include "posecast/import/bake/heading.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/pose/portable_math.h"
#include "posecast/rig/references.h"

namespace posecast {
namespace {

// The fractions of the interval between two keys at which interpolation is compared with the source. There are three,
// because a symmetric curve crosses its chord in the middle.
constexpr std::array kProbeFractions = {0.25, 0.5, 0.75};
constexpr double kKeyChoiceProgress = 0.6;              // The share of the baking time that choosing keys takes.
constexpr double kMinKeySpacing = 10 * kTimeTolerance;  // Added keys are at least this many seconds apart.

// The whole pose and the root motion at one time.
struct Key {
  float time = 0;
  std::vector<Transform> pose;  // The joints' local transforms, without the root motion.
  Motion root_motion;           // The root's position and heading. The turn is wrapped to half a turn either way.
};

Transform Interpolate(const Transform& from, const Transform& to, double fraction) {
  const auto share = static_cast<float>(fraction);
  return {glm::mix(from.translation, to.translation, share), PortableSlerp(from.rotation, to.rotation, fraction),
          glm::mix(from.scale, to.scale, share)};
}

// Samples the source clip as it should be stored: with its root motion taken out, and its loop closed.
class SourceSampler {
 public:
  SourceSampler(const Skeleton& skeleton, const ModelClip& clip, const BakeOptions& options)
      : skeleton_(skeleton), clip_(clip), root_(options.root) {
    if (root_) {
      if (root_->turn) heading_.emplace(skeleton, clip, root_->joint);
      first_height_ = ModelMatrix(skeleton, Pose(0, StepSide::kAfter), root_->joint)[3].y;
      first_root_motion_ = RootMotionAt(0, Pose(0, StepSide::kAfter), *root_);
      travel_ = RootMotionAt(clip.duration, Pose(clip.duration, StepSide::kAfter), *root_) + first_root_motion_ * -1;
      if (root_->is_steady) travel_.turn = TotalTurn(*root_);
    }
    first_pose_ = At(0).pose;
    last_pose_ = At(clip.duration).pose;
    closing_seconds_ = std::min(options.closing_seconds, loop_seconds());
  }

  // Whether the root rolls or flips in the clip. See RootHeading.
  bool has_tumble() const { return heading_ && heading_->has_tumble(); }
  // Returns the length of the part of the clip that loops.
  double loop_seconds() const { return double{clip_.duration} - clip_.loop_start; }

  // Samples the pose and the root motion at `time`.
  Key At(double time, StepSide side = StepSide::kAfter) const {
    Key key{static_cast<float>(time), Pose(time, side)};
    if (root_) {
      key.root_motion = root_->is_steady && clip_.duration > 0
                            ? first_root_motion_ + travel_ * (std::max(time - clip_.loop_start, 0.0) / loop_seconds())
                            : RootMotionAt(time, key.pose, *root_);
      RemoveRootMotion(key.root_motion, root_->joint, key.pose);
    }
    if (const double left = clip_.duration - time; closing_seconds_ > 0 && left < closing_seconds_)
      CloseLoop(glm::smoothstep(0.0, 1.0, 1 - left / closing_seconds_), key.pose);
    return key;
  }

 private:
  // Returns the source's local pose at `time`, with its root motion still in it.
  std::vector<Transform> Pose(double time, StepSide side) const {
    std::vector<Transform> pose(skeleton_.size());
    clip_.sample(time, side, pose);
    return pose;
  }

  // Offsets `pose` by the fraction `share` of the difference from the last pose to the first, so that the clip ends as
  // it starts. Unlike a cross-fade to the first pose, this preserves the speed of the movement.
  void CloseLoop(double share, std::vector<Transform>& pose) const {
    for (size_t joint = 0; joint < pose.size(); ++joint) {
      const Transform closed = Interpolate(last_pose_[joint], first_pose_[joint], share);
      pose[joint].translation += closed.translation - last_pose_[joint].translation;
      pose[joint].scale += closed.scale - last_pose_[joint].scale;
      if (first_pose_[joint].rotation != last_pose_[joint].rotation)
        pose[joint].rotation =
            glm::normalize(closed.rotation * glm::conjugate(last_pose_[joint].rotation) * pose[joint].rotation);
    }
  }

  // Returns the parts of the root's model-space placement that count as root motion.
  Motion RootMotionAt(double time, const std::vector<Transform>& pose, const RootMotionOptions& choice) const {
    const glm::dmat4 model = ModelMatrix(skeleton_, pose, choice.joint);
    return {choice.x ? model[3].x : 0, choice.z ? model[3].z : 0, heading_ ? heading_->At(time, pose) : 0,
            choice.y ? model[3].y - first_height_ : 0};
  }

  // Returns the radians that the root turns over the whole clip, which may be more than half a turn.
  double TotalTurn(const RootMotionOptions& choice) const {
    double turn = 0;
    const auto go_to = [&](double time) {
      turn += portable::Wrap(RootMotionAt(time, Pose(time, StepSide::kAfter), choice).turn - turn);
    };
    std::ranges::for_each(clip_.times, go_to);
    go_to(clip_.duration);
    return turn;
  }

  // Changes the root's local transform so that, placed at `root_motion`, the pose is where it was.
  void RemoveRootMotion(const Motion& root_motion, int root, std::vector<Transform>& pose) const {
    const glm::dmat4 model = ModelMatrix(skeleton_, pose, root);
    const glm::dmat4 parent = ModelMatrix(skeleton_, pose, skeleton_[root].parent);
    const double volume = glm::determinant(parent);
    if (volume == 0) return;
    const glm::dmat4 to_parent = glm::inverse(parent);
    // In a mirrored space, a turn goes the other way round.
    const glm::dvec3 up = glm::normalize(glm::dvec3(to_parent[1])) * (volume < 0 ? -1.0 : 1.0);
    const auto [sine, cosine] = portable::SinCos(-root_motion.turn / 2);
    const Motion rest = root_motion.To({.x = model[3].x, .z = model[3].z, .y = model[3].y});
    pose[root].translation = to_parent * glm::dvec4(rest.x, rest.y, rest.z, 1);
    pose[root].rotation = glm::dquat(cosine, up * sine) * glm::dquat(pose[root].rotation);
  }

  const Skeleton& skeleton_;
  const ModelClip& clip_;
  std::optional<RootMotionOptions> root_;
  double first_height_ = 0;             // The root's model-space height at time 0.
  std::optional<RootHeading> heading_;  // Absent if the turn stays in the pose.
  Motion first_root_motion_;
  Motion travel_;  // The root motion from the clip's start to its end.
  std::vector<Transform> first_pose_;
  std::vector<Transform> last_pose_;
  double closing_seconds_ = 0;
};

// Chooses and holds the keys of one clip. Call ChooseKeys first.
class Baker {
 public:
  Baker(const Skeleton& skeleton, const ModelClip& clip, const BakeOptions& options)
      : skeleton_(skeleton), clip_(clip), options_(options), source_(skeleton, clip, options), error_(skeleton) {}

  // Adds a key at each of the source's key times, and more where interpolation needs them. Returns false if the clip is
  // too large.
  bool ChooseKeys() {
    const std::vector<float> times = SourceTimes();
    if (times.size() * skeleton_.size() > kMaxJointKeysInClip) return false;
    Key last = source_.At(0);
    AddKey(last);
    for (size_t i = 1; i < times.size(); ++i) {
      const Key before = source_.At(times[i], StepSide::kBefore);
      Key after = source_.At(times[i]);
      const bool steps = Distance(before, after) > error_.tolerance() / 20;
      AddKeysUpTo(last, steps ? before : after);
      if (steps) AddKey(after);
      last = std::move(after);
      ReportProgress(0, kKeyChoiceProgress, i, times.size());
    }
    return !IsTooLarge();
  }

  // Whether every translation and scale is small enough to store.
  bool IsInRange() const {
    return std::ranges::all_of(poses_, [](const Transform& key) {
      return glm::length(glm::dvec3(key.translation)) + glm::length(glm::dvec3(key.scale)) <= 4 * kMaxDistance;
    });
  }

  // Makes channels constant if they move only by rounding noise, which saves their keys. Exporters key every channel,
  // even those that do not move.
  void RemoveNoise() {
    POSECAST_ASSERT(!times_.empty() && poses_.size() == times_.size() * skeleton_.size());
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const Transform& rest = skeleton_[joint].rest;
      const double unit = error_.rest_scale(skeleton_[joint].parent);
      MakeConstantIfNoise(joint, &Transform::translation, rest.translation,
                          unit > 0 ? 4e-6 * error_.extent() / unit : 0);
      MakeConstantIfNoise(joint, &Transform::scale, rest.scale, 1e-5 * glm::length(rest.scale));
      MakeConstantIfNoise(joint, &Transform::rotation, glm::quat(poses_[joint].rotation), 5e-6);
    }
    for (Transform& transform : poses_) transform.scale = WithoutScaleNoise(transform.scale);
  }

  // Whether revision 1 of the importer baked this clip differently. That revision used the twist about +Y as the
  // heading even in a roll or a flip. It also measured steady root motion and loop closing from time 0, not from the
  // first key.
  bool DiffersFromRevision1() const {
    const bool is_steady = options_.root && options_.root->is_steady;
    return source_.has_tumble() ||
           (clip_.loop_start > 0 && (is_steady || options_.closing_seconds > source_.loop_seconds()));
  }

  std::shared_ptr<const Clip> MakeClip(MorphKeys morph_keys) const {
    return std::make_shared<const Clip>(skeleton_, times_, poses_, 0, std::move(morph_keys));
  }
  RootTrack MakeRootTrack() const { return {{times_.begin(), times_.end()}, root_motions_}; }

  // Returns the clip's worst error, in metres. It reads the stored keys back, so that rounding and every other change
  // to them counts.
  double MeasureError(const Clip& clip) {
    POSECAST_ASSERT(clip.key_count() >= 2);
    double worst = 0;
    std::vector<Transform> stored(skeleton_.size());
    const auto compare = [&](size_t key, double fraction, StepSide side) {
      for (int joint = 0; joint < skeleton_.size(); ++joint) {
        stored[joint] = Interpolate(clip.Key(skeleton_, key, joint), clip.Key(skeleton_, key + 1, joint), fraction);
      }
      const auto time = glm::mix<double>(clip.KeyTime(key), clip.KeyTime(key + 1), fraction);
      worst = std::max(worst, error_.Between(source_.At(time, side).pose, stored));
    };
    for (size_t key = 0; key + 1 < clip.key_count(); ++key) {
      if (clip.KeyTime(key + 1) - clip.KeyTime(key) < kMinKeySpacing / 2) continue;
      // These fractions differ from kProbeFractions, to find what those missed.
      for (const double fraction : {0.0, 0.35, 0.65}) compare(key, fraction, StepSide::kAfter);
      ReportProgress(kKeyChoiceProgress, 1, key, clip.key_count());
    }
    compare(clip.key_count() - 2, 1, StepSide::kAfter);
    return worst;
  }

 private:
  // Returns the source's key times with both ends of the clip, without near duplicates.
  std::vector<float> SourceTimes() const {
    std::vector<float> times = {0, clip_.duration};
    MergeTimes(clip_.times, times);
    times.erase(std::ranges::unique(times, [](float a, float b) { return b - a < kTimeTolerance; }).begin(),
                times.end());
    return times;
  }

  // Reports progress on every 256th item, for a stage that covers the fractions `from` to `to` of the work.
  void ReportProgress(double from, double to, size_t done, size_t all) const {
    if (done % 256 == 1 && options_.on_progress)
      options_.on_progress(glm::mix(from, to, static_cast<double>(done) / static_cast<double>(all)));
  }

  bool IsTooLarge() const { return poses_.size() > kMaxJointKeysInClip; }

  // Appends `key`, unwrapping its turn to follow on from the previous key's. Does nothing once the clip is too large.
  void AddKey(const Key& key) {
    if (IsTooLarge()) return;
    times_.push_back(key.time);
    poses_.insert(poses_.end(), key.pose.begin(), key.pose.end());
    const double turn = root_motions_.empty() ? 0 : root_motions_.back().turn;
    root_motions_.push_back(
        {key.root_motion.x, key.root_motion.z, turn + portable::Wrap(key.root_motion.turn - turn), key.root_motion.y});
  }

  // Adds the key `to`, after any keys that are needed between `from` and `to`. It finds those by bisecting the interval
  // until interpolation fits the source.
  void AddKeysUpTo(const Key& from, const Key& to) {
    const float middle_time = (from.time + to.time) / 2;
    const bool can_split = std::min(middle_time - from.time, to.time - middle_time) >= kMinKeySpacing && !IsTooLarge();
    if (!can_split || InterpolationFits(from, to)) return AddKey(to);
    const Key middle = source_.At(middle_time);
    AddKeysUpTo(from, middle);
    AddKeysUpTo(middle, to);
  }

  // Whether interpolating between the two keys stays within tolerance of the source.
  bool InterpolationFits(const Key& from, const Key& to) {
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      if (std::abs(glm::dot(from.pose[joint].rotation, to.pose[joint].rotation)) < Clip::kWidestArc) return false;
    }
    Key between = from;
    Motion travel = to.root_motion + from.root_motion * -1;
    travel.turn = portable::Wrap(travel.turn);
    return std::ranges::all_of(kProbeFractions, [&](double fraction) {
      for (int joint = 0; joint < skeleton_.size(); ++joint) {
        between.pose[joint] = Interpolate(from.pose[joint], to.pose[joint], fraction);
      }
      between.root_motion = from.root_motion + travel * fraction;
      // The rest of the tolerance is left for rounding.
      return Distance(source_.At(glm::mix<double>(from.time, to.time, fraction)), between) <= 0.4 * error_.tolerance();
    });
  }

  // Returns the metres between two keys, counting both their poses and their root motion.
  double Distance(const Key& a, const Key& b) {
    const Motion gap = a.root_motion + b.root_motion * -1;
    return error_.Between(a.pose, b.pose) + std::sqrt(gap.x * gap.x + gap.z * gap.z) +
           std::abs(portable::Wrap(gap.turn)) * error_.extent() / 2;
  }

  // Sets `channel` of `joint` to `value` in every key, if it is never further than `noise` from `value`.
  template <typename Channel>
  void MakeConstantIfNoise(int joint, Channel Transform::* channel, const Channel& value, double noise) {
    for (size_t at = joint; at < poses_.size(); at += skeleton_.size()) {
      if (glm::length(poses_[at].*channel + -value) > noise) return;
    }
    for (size_t at = joint; at < poses_.size(); at += skeleton_.size()) poses_[at].*channel = value;
  }

  const Skeleton& skeleton_;
  const ModelClip& clip_;
  const BakeOptions& options_;
  SourceSampler source_;
  PoseError error_;
  std::vector<float> times_;
  std::vector<Transform> poses_;      // Every joint of the first key, then of the second, and so on.
  std::vector<Motion> root_motions_;  // The root motion at each key, with turns that are not wrapped.
};

}  // namespace

absl::StatusOr<BakedClip> Bake(const Skeleton& skeleton, const ModelClip& source, const BakeOptions& options) {
  Baker baker(skeleton, source, options);
  const double closing_seconds = std::min<double>(options.closing_seconds, source.duration - source.loop_start);
  std::optional<MorphKeys> morph_keys = BakeMorphs(skeleton, source, closing_seconds, kMaxJointKeysInClip);
  if (!morph_keys || !baker.ChooseKeys()) {
    return absl::InvalidArgumentError(
        fmt::format("clip {} needs more than the limit of {} keys times joints; cut it up", Quoted(source.name),
                    kMaxJointKeysInClip));
  }
  if (!baker.IsInRange())
    return absl::InvalidArgumentError(
        fmt::format("clip {} has a position or a scale that is over {:g}", Quoted(source.name), kMaxDistance));
  baker.RemoveNoise();
  RigClip clip{.name = source.name, .keys = baker.MakeClip(*std::move(morph_keys))};
  if (options.root) clip.root = baker.MakeRootTrack();
  clip.error = baker.MeasureError(*clip.keys);
  clip.loop_start = source.loop_start;
  return BakedClip{std::move(clip), baker.DiffersFromRevision1()};
}

}  // namespace posecast
