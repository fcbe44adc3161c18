#include "posecast/import/model/remap_clips.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/import/model/space_change.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

constexpr int kSamplesPerClip = 8;
// Two bones match if they differ by at most kBoneTolerance times the bone's length, plus kSizeTolerance times the
// skeleton's size.
constexpr float kBoneTolerance = 0.02f;
constexpr float kSizeTolerance = 0.002f;

// Returns the matrix of `joint` in the space of its ancestor `above`, which may be kNoJoint.
glm::mat4 RelativeMatrix(const Skeleton& skeleton, std::span<const Transform> pose, int above, int joint) {
  glm::mat4 chain(1.0f);
  for (; joint != above; joint = skeleton[joint].parent) {
    POSECAST_ASSERT(joint != kNoJoint);
    chain = ToMatrix(pose[joint]) * chain;
  }
  return chain;
}

// A joint that both skeletons have. `to` and `from` are its indices in the target and the source. `above_to` and
// `above_from` are the indices of its nearest matched ancestor in each.
struct NamesakePair {
  int to = kNoJoint;
  int from = kNoJoint;
  int above_to = kNoJoint;
  int above_from = kNoJoint;
};

// Converts poses of the source skeleton, `from`, to poses of the target skeleton, `to`.
class PoseMap {
 public:
  PoseMap(Skeleton from, const Skeleton& to, std::vector<NamesakePair> pairs)
      : from_(std::move(from)), to_(to), pairs_(std::move(pairs)) {
    for (const NamesakePair& pair : pairs_)
      inverse_parent_rests_.push_back(
          glm::inverse(RelativeMatrix(to, to.rest_pose(), pair.above_to, to[pair.to].parent)));
  }

  // Samples a clip of the source skeleton into a pose of the target. Returns false if a joint would have to shear.
  bool Sample(const ModelClip& clip, double time, StepSide side, std::span<Transform> pose) const {
    std::vector<Transform> source(from_.size());
    clip.sample(time, side, source);
    std::ranges::copy(to_.rest_pose(), pose.begin());
    bool is_exact = true;
    for (size_t i = 0; i < pairs_.size(); ++i) {
      const auto [to, from, above_to, above_from] = pairs_[i];
      pose[to] = source[from];
      if (to_[to].parent == above_to && from_[from].parent == above_from) continue;
      const glm::mat4 local = inverse_parent_rests_[i] * RelativeMatrix(from_, source, above_from, from);
      pose[to] = Decompose(local);
      pose[to].scale = WithoutScaleNoise(pose[to].scale);
      const glm::mat4 rebuilt = ToMatrix(pose[to]);
      for (int axis = 0; axis < 3; ++axis)
        is_exact &= glm::distance(rebuilt[axis], local[axis]) <= 2e-3f * glm::length(local[axis]) + 1e-6f;
    }
    return is_exact;
  }

 private:
  Skeleton from_;
  Skeleton to_;
  std::vector<NamesakePair> pairs_;
  // For each pair, the inverse rest matrix of the target joint's parent, relative to `above_to`. It cancels any
  // unmatched joints in between.
  std::vector<glm::mat4> inverse_parent_rests_;
};

// Matches two skeletons, checks that they are the same character, and wraps each clip in a PoseMap.
class ClipRemapper {
 public:
  ClipRemapper(Model from, const Skeleton& to)
      : from_(std::move(from)), to_(to), moves_(from_.skeleton.size()), slides_(moves_) {}

  absl::StatusOr<std::optional<RemappedClips>> Run() {
    FindMovingJoints();
    MatchNames();
    if (!HasSameHierarchy()) return std::nullopt;
    MatchUnits();
    if (!CompareBones()) return std::nullopt;
    WarnOfUnmatchedChannels();

    const auto map = std::make_shared<const PoseMap>(from_.skeleton, to_, pairs_);
    std::vector<Transform> pose(to_.size());
    for (ModelClip& clip : from_.clips) {
      for (int sample = 0; sample <= 4 * kSamplesPerClip; ++sample) {
        if (map->Sample(clip, double{clip.duration} * sample / (4 * kSamplesPerClip), StepSide::kAfter, pose)) continue;
        return Invalid(
            "clip {} scales a joint unevenly under scale compensation, which the model's own takes never do; "
            "export it with the model, or without Segment Scale Compensate",
            Quoted(clip.name));
      }
      clip.joints.clear();
      clip.sample = [map, own = ModelClip{.sample = std::move(clip.sample)}](
                        double time, StepSide side, std::span<Transform> out) { map->Sample(own, time, side, out); };
    }
    result_.clips = std::move(from_.clips);
    return std::move(result_);
  }

 private:
  // Fills `moves_` and `slides_` from a few samples of each clip.
  void FindMovingJoints() {
    std::vector<Transform> first(from_.skeleton.size());
    std::vector<Transform> later = first;
    for (const ModelClip& clip : from_.clips) {
      clip.sample(0, StepSide::kAfter, first);
      for (int sample = 1; sample <= kSamplesPerClip; ++sample) {
        clip.sample(clip.duration * (sample == kSamplesPerClip ? 1.0 : sample / (kSamplesPerClip + 0.37)),
                    StepSide::kAfter, later);
        for (size_t joint = 0; joint < first.size(); ++joint) {
          const glm::vec3& translation = first[joint].translation;
          slides_[joint] = slides_[joint] || glm::distance(translation, later[joint].translation) >
                                                 kBoneTolerance * glm::length(translation) + 1e-6f;
          moves_[joint] = moves_[joint] || slides_[joint] ||
                          std::abs(glm::dot(first[joint].rotation, later[joint].rotation)) < 0.99999f;
        }
      }
    }
  }

  // Pairs the joints by name, trying exact names first. A node that only stands above the bones, such as an armature,
  // differs from export to export, so it is matched only if it moves.
  void MatchNames() {
    std::multimap<std::string_view, int> named;
    for (int joint = 0; joint < from_.skeleton.size(); ++joint)
      named.emplace(WithoutNamespace(from_.skeleton[joint].name), joint);
    std::vector<int> source_of(to_.size(), kNoJoint);
    target_of_.assign(from_.skeleton.size(), kNoJoint);
    for (const bool must_be_exact : {true, false}) {
      for (int joint = 0; joint < to_.size(); ++joint) {
        const auto [first, last] = named.equal_range(WithoutNamespace(to_[joint].name));
        for (auto each = first; each != last && source_of[joint] == kNoJoint; ++each) {
          const int source = each->second;
          if (target_of_[source] != kNoJoint || (must_be_exact && from_.skeleton[source].name != to_[joint].name) ||
              (to_[joint].hidden && !moves_[source] && !to_[joint].name.ends_with(kUnscalerSuffix)))
            continue;
          source_of[joint] = source;
          target_of_[source] = joint;
        }
      }
    }
    const auto matched_above = [](const Skeleton& skeleton, const std::vector<int>& matches, int joint) {
      do {
        joint = skeleton[joint].parent;
      } while (joint != kNoJoint && matches[joint] == kNoJoint);
      return joint;
    };
    for (int joint = 0; joint < to_.size(); ++joint) {
      if (const int source = source_of[joint]; source != kNoJoint)
        pairs_.push_back(
            {joint, source, matched_above(to_, source_of, joint), matched_above(from_.skeleton, target_of_, source)});
    }
  }

  // Whether at least half of the joints match, and each of those has the same parent in both skeletons.
  bool HasSameHierarchy() const {
    size_t unmatched = 0;
    for (int joint = 0; joint < from_.skeleton.size(); ++joint)
      unmatched += target_of_[joint] == kNoJoint && !from_.skeleton[joint].hidden ? 1 : 0;
    const size_t visible = std::ranges::count(to_.joints(), false, &Joint::hidden);
    return !pairs_.empty() && 2 * pairs_.size() >= std::min(pairs_.size() + unmatched, visible) &&
           std::ranges::all_of(pairs_, [this](const NamesakePair& pair) {
             return pair.above_to == (pair.above_from == kNoJoint ? kNoJoint : target_of_[pair.above_from]);
           });
  }

  // Returns the metres in one unit of the joint's space, at rest. It uses each scale's median component, so that a
  // stretch along one axis does not count as a change of unit.
  static double MetresPerUnit(const Skeleton& skeleton, int joint) {
    double unit = 1;
    for (; joint != kNoJoint; joint = skeleton[joint].parent) {
      const glm::vec3 scale = glm::abs(skeleton[joint].rest.scale);
      unit *= std::clamp(scale.x, std::min(scale.y, scale.z), std::max(scale.y, scale.z));
    }
    return unit;
  }

  // Returns the offset from `above` to `joint` at rest, in metres along the axes of `above`.
  static glm::vec3 BoneVector(const Skeleton& skeleton, int above, int joint) {
    return glm::vec3(RelativeMatrix(skeleton, skeleton.rest_pose(), above, joint)[3]) *
           static_cast<float>(MetresPerUnit(skeleton, above));
  }

  // Whether no clip changes the length of the bone that ends at `pair`, so that both skeletons must agree on it.
  bool IsFixedBone(const NamesakePair& pair) const { return pair.above_to != kNoJoint && !slides_[pair.from]; }

  // Scales the source to the target's units, by the median ratio of their bones' lengths.
  void MatchUnits() {
    POSECAST_ASSERT(!pairs_.empty());
    const PoseError own(to_);
    std::vector<double> ratios;
    for (const NamesakePair& pair : pairs_) {
      const double length = IsFixedBone(pair) ? glm::length(BoneVector(to_, pair.above_to, pair.to)) : 0;
      const double source_length = glm::length(BoneVector(from_.skeleton, pair.above_from, pair.from));
      if (length > kSizeTolerance * own.extent() && source_length > 0) ratios.push_back(length / source_length);
    }
    std::ranges::sort(ratios);
    const auto unless_near_one = [](double ratio) {
      return std::isnormal(ratio) && std::abs(ratio - 1) > 1e-4 ? ratio : 1;
    };
    const double scale = ratios.empty() ? 1 : unless_near_one(ratios[ratios.size() / 2]);
    const double joint_scale = unless_near_one(MetresPerUnit(to_, pairs_.front().to) /
                                               (scale * MetresPerUnit(from_.skeleton, pairs_.front().from)));
    ChangeSpace({.scale = scale, .joint_scale = joint_scale}, from_);
  }

  // Returns false if more than a fifth of the bones have other lengths or axes in the target, and warns if fewer do.
  bool CompareBones() {
    const PoseError own(to_);
    std::vector<std::string> differences;
    size_t bones = 0;
    for (const NamesakePair& pair : pairs_) {
      if (!IsFixedBone(pair)) continue;
      ++bones;
      const glm::vec3 bone = BoneVector(to_, pair.above_to, pair.to);
      const glm::vec3 source_bone = BoneVector(from_.skeleton, pair.above_from, pair.from);
      const double allowed = kBoneTolerance * glm::length(bone) + kSizeTolerance * own.extent();
      if (glm::distance(bone, source_bone) <= allowed) continue;
      const std::string name = Quoted(to_[pair.to].name);
      differences.push_back(std::abs(glm::length(bone) - glm::length(source_bone)) > allowed
                                ? fmt::format("the bone to {} is {:.3g} long, and in the model {:.3g}", name,
                                              glm::length(source_bone), glm::length(bone))
                                : fmt::format("{} has other axes", Quoted(to_[pair.above_to].name)));
    }
    // A few bones may differ, because props and IK controls rest wherever the artist left them.
    if (5 * differences.size() > bones) return false;
    result_.keeps_other_bones = !differences.empty();
    if (result_.keeps_other_bones) {
      result_.warnings.push_back(fmt::format(
          "its clips keep their own bones, where {}; to keep the model's, name the file in the rig's 'retarget'",
          JoinFirstFew(differences, "; ")));
    }
    return true;
  }

  // Warns of the source's animated joints whose motion the target loses.
  void WarnOfUnmatchedChannels() {
    std::set<int> keyed;
    for (const ModelClip& clip : from_.clips) keyed.insert(clip.joints.begin(), clip.joints.end());
    for (const NamesakePair& pair : pairs_) {
      keyed.erase(pair.from);
      // Unmatched joints above a matched one still move it. So nothing is lost, unless the target has a visible joint
      // of its own there.
      int above = to_[pair.to].parent;
      while (above != pair.above_to && to_[above].hidden) above = to_[above].parent;
      if (above != pair.above_to) continue;
      for (int joint = pair.from; joint != pair.above_from; joint = from_.skeleton[joint].parent) keyed.erase(joint);
    }
    std::vector<std::string> unmatched(keyed.size());
    std::ranges::transform(keyed, unmatched.begin(), [this](int joint) { return Quoted(from_.skeleton[joint].name); });
    if (!unmatched.empty())
      result_.warnings.push_back(
          fmt::format("the channels of {} match no joint of the model", JoinFirstFew(unmatched, ", ")));
  }

  Model from_;
  const Skeleton& to_;
  RemappedClips result_;
  // These three have an entry for each joint of the source.
  std::vector<bool> moves_;          // Whether any clip turns or translates the joint.
  std::vector<bool> slides_;         // Whether any clip translates the joint.
  std::vector<int> target_of_;       // The matching joint of the target, or kNoJoint.
  std::vector<NamesakePair> pairs_;  // The matched joints, in the target's order.
};

}  // namespace

absl::StatusOr<std::optional<RemappedClips>> RemapClips(Model from, const Skeleton& to) {
  return ClipRemapper(std::move(from), to).Run();
}

}  // namespace posecast
