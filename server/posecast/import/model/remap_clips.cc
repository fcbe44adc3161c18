#include "posecast/import/model/remap_clips.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/reading.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/import/model/space.h"

namespace posecast {
namespace {

constexpr int kLooks = 8;  // At each clip.
// Of a bone's length, and of the skeleton's size.
constexpr float kBoneTolerance = 0.02f;
constexpr float kSizeTolerance = 0.002f;

// Of `joint`, in the space of `above`.
glm::mat4 ChainOf(const Skeleton& skeleton, std::span<const Transform> pose, int above, int joint) {
  glm::mat4 chain(1.0f);
  for (; joint != above; joint = skeleton[joint].parent) chain = ToMatrix(pose[joint]) * chain;
  return chain;
}

// A joint of both, and the nearest above it that both have.
struct JointPair {
  int to = kNoJoint;
  int from = kNoJoint;
  int above_to = kNoJoint;
  int above_from = kNoJoint;
};

// Gives a pose of one skeleton from a pose of the other.
class PoseMap {
 public:
  PoseMap(Skeleton from, const Skeleton& to, std::vector<JointPair> pairs)
      : from_(std::move(from)), to_(to), pairs_(std::move(pairs)) {
    for (const JointPair& pair : pairs_)
      undo_.push_back(glm::inverse(ChainOf(to, to.rest_pose(), pair.above_to, to[pair.to].parent)));
  }

  // Returns false if a joint would have to shear.
  bool Sample(const ModelClip& clip, double time, Side side, std::span<Transform> pose) const {
    std::vector<Transform> source(from_.size());
    clip.sample(time, side, source);
    std::ranges::copy(to_.rest_pose(), pose.begin());
    bool is_exact = true;
    for (size_t i = 0; i < pairs_.size(); ++i) {
      const auto [to, from, above_to, above_from] = pairs_[i];
      pose[to] = source[from];
      if (to_[to].parent == above_to && from_[from].parent == above_from) continue;
      const glm::mat4 local = undo_[i] * ChainOf(from_, source, above_from, from);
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
  std::vector<JointPair> pairs_;
  std::vector<glm::mat4> undo_;
};

class ClipRemapper {
 public:
  ClipRemapper(Model from, const Skeleton& to, std::vector<std::string>& warnings)
      : from_(std::move(from)), to_(to), warnings_(warnings), moves_(from_.skeleton.size()), slides_(moves_) {}

  absl::StatusOr<std::vector<ModelClip>> Run() {
    Watch();
    MatchNames();
    POSECAST_TRY(CheckHierarchy());
    MatchUnits();
    POSECAST_TRY(CheckBones());
    WarnOfStrays();

    const auto map = std::make_shared<const PoseMap>(from_.skeleton, to_, pairs_);
    std::vector<Transform> pose(to_.size());
    for (ModelClip& clip : from_.clips) {
      for (int look = 0; look <= 4 * kLooks; ++look) {
        if (map->Sample(clip, double{clip.duration} * look / (4 * kLooks), Side::kAfter, pose)) continue;
        return Invalid(
            "clip {} scales a joint unevenly under scale compensation, which the model's own takes never do; "
            "export it with the model, or without Segment Scale Compensate",
            Quoted(clip.name));
      }
      clip.joints.clear();
      clip.sample = [map, own = ModelClip{.sample = std::move(clip.sample)}](
                        double time, Side side, std::span<Transform> out) { map->Sample(own, time, side, out); };
    }
    return std::move(from_.clips);
  }

 private:
  void Watch() {
    std::vector<Transform> first(from_.skeleton.size());
    std::vector<Transform> later = first;
    for (const ModelClip& clip : from_.clips) {
      clip.sample(0, Side::kAfter, first);
      for (int look = 1; look <= kLooks; ++look) {
        clip.sample(clip.duration * (look == kLooks ? 1.0 : look / (kLooks + 0.37)), Side::kAfter, later);
        for (size_t joint = 0; joint < first.size(); ++joint) {
          const glm::vec3& place = first[joint].translation;
          slides_[joint] = slides_[joint] ||
                           glm::distance(place, later[joint].translation) > kBoneTolerance * glm::length(place) + 1e-6f;
          moves_[joint] = moves_[joint] || slides_[joint] ||
                          std::abs(glm::dot(first[joint].rotation, later[joint].rotation)) < 0.99999f;
        }
      }
    }
  }

  // What only stands above the bones, such as an armature, differs from export to export, and matches only if it moves.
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
    const auto matched_above = [](const Skeleton& skeleton, const std::vector<int>& others, int joint) {
      do {
        joint = skeleton[joint].parent;
      } while (joint != kNoJoint && others[joint] == kNoJoint);
      return joint;
    };
    for (int joint = 0; joint < to_.size(); ++joint) {
      if (const int source = source_of[joint]; source != kNoJoint)
        pairs_.push_back(
            {joint, source, matched_above(to_, source_of, joint), matched_above(from_.skeleton, target_of_, source)});
    }
  }

  static absl::Status Different(std::span<const std::string> differences) {
    return Invalid("its skeleton is not the model's: {}", SomeOf(differences, "; "));
  }

  absl::Status CheckHierarchy() const {
    std::vector<std::string> strangers;
    for (int joint = 0; joint < from_.skeleton.size(); ++joint) {
      if (target_of_[joint] == kNoJoint && !from_.skeleton[joint].hidden)
        strangers.push_back(Quoted(from_.skeleton[joint].name));
    }
    const size_t visible = std::ranges::count(to_.joints(), false, &Joint::hidden);
    if (pairs_.empty() || 2 * pairs_.size() < std::min(pairs_.size() + strangers.size(), visible))
      return Different({{fmt::format("only {} of its joints match, and the model has no {}", pairs_.size(),
                                     SomeOf(strangers, ", "))}});

    const auto name = [](const Skeleton& skeleton, int joint) {
      return joint == kNoJoint ? "nothing" : Quoted(skeleton[joint].name);
    };
    std::vector<std::string> differences;
    for (const auto [to, from, above_to, above_from] : pairs_) {
      if (above_to != (above_from == kNoJoint ? kNoJoint : target_of_[above_from])) {
        differences.push_back(fmt::format("{} is under {}, and in the model under {}", name(from_.skeleton, from),
                                          name(from_.skeleton, above_from), name(to_, above_to)));
      }
    }
    return differences.empty() ? absl::OkStatus() : Different(differences);
  }

  // Metres in a unit of that joint's. A stretch along one axis is no change of unit.
  static double UnitOf(const Skeleton& skeleton, int joint) {
    double unit = 1;
    for (; joint != kNoJoint; joint = skeleton[joint].parent) {
      const glm::vec3 scale = glm::abs(skeleton[joint].rest.scale);
      unit *= std::clamp(scale.x, std::min(scale.y, scale.z), std::max(scale.y, scale.z));
    }
    return unit;
  }

  // At rest, in metres along the axes of the joint above.
  static glm::vec3 BoneOf(const Skeleton& skeleton, int above, int joint) {
    return glm::vec3(ChainOf(skeleton, skeleton.rest_pose(), above, joint)[3]) *
           static_cast<float>(UnitOf(skeleton, above));
  }

  bool IsFixedBone(const JointPair& pair) const { return pair.above_to != kNoJoint && !slides_[pair.from]; }

  void MatchUnits() {
    const PoseError own(to_);
    std::vector<double> ratios;
    for (const JointPair& pair : pairs_) {
      const double length = IsFixedBone(pair) ? glm::length(BoneOf(to_, pair.above_to, pair.to)) : 0;
      const double others = glm::length(BoneOf(from_.skeleton, pair.above_from, pair.from));
      if (length > kSizeTolerance * own.extent() && others > 0) ratios.push_back(length / others);
    }
    std::ranges::sort(ratios);
    const auto tidy = [](double ratio) { return std::isnormal(ratio) && std::abs(ratio - 1) > 1e-4 ? ratio : 1; };
    const double scale = ratios.empty() ? 1 : tidy(ratios[ratios.size() / 2]);
    const double joint_scale =
        tidy(UnitOf(to_, pairs_.front().to) / (scale * UnitOf(from_.skeleton, pairs_.front().from)));
    ChangeSpace({.scale = scale, .joint_scale = joint_scale}, from_);
  }

  absl::Status CheckBones() {
    const PoseError own(to_);
    std::vector<std::string> differences;
    size_t bones = 0;
    for (const JointPair& pair : pairs_) {
      if (!IsFixedBone(pair)) continue;
      ++bones;
      const glm::vec3 bone = BoneOf(to_, pair.above_to, pair.to);
      const glm::vec3 others = BoneOf(from_.skeleton, pair.above_from, pair.from);
      const double allowed = kBoneTolerance * glm::length(bone) + kSizeTolerance * own.extent();
      if (glm::distance(bone, others) <= allowed) continue;
      const std::string name = Quoted(to_[pair.to].name);
      differences.push_back(std::abs(glm::length(bone) - glm::length(others)) > allowed
                                ? fmt::format("the bone to {} is {:.3g} long, and in the model {:.3g}", name,
                                              glm::length(others), glm::length(bone))
                                : fmt::format("{} has other axes (export both with the same bone axes)",
                                              Quoted(to_[pair.above_to].name)));
    }
    // A few are props and IK controls, which rest wherever they were left.
    if (5 * differences.size() > bones) return Different(differences);
    if (!differences.empty()) warnings_.push_back("its clips keep their own bones, where " + SomeOf(differences, "; "));
    return absl::OkStatus();
  }

  void WarnOfStrays() {
    std::set<int> keyed;
    for (const ModelClip& clip : from_.clips) keyed.insert(clip.joints.begin(), clip.joints.end());
    for (const JointPair& pair : pairs_) {
      keyed.erase(pair.from);
      // Those above it still move it. That is all that they are for, unless the model has a joint in their place.
      int above = to_[pair.to].parent;
      while (above != pair.above_to && to_[above].hidden) above = to_[above].parent;
      if (above != pair.above_to) continue;
      for (int joint = pair.from; joint != pair.above_from; joint = from_.skeleton[joint].parent) keyed.erase(joint);
    }
    std::vector<std::string> strays(keyed.size());
    std::ranges::transform(keyed, strays.begin(), [this](int joint) { return Quoted(from_.skeleton[joint].name); });
    if (!strays.empty())
      warnings_.push_back(fmt::format("the channels of {} match no joint of the model", SomeOf(strays, ", ")));
  }

  Model from_;
  const Skeleton& to_;
  std::vector<std::string>& warnings_;
  // By the other's joints.
  std::vector<bool> moves_;
  std::vector<bool> slides_;
  std::vector<int> target_of_;
  std::vector<JointPair> pairs_;
};

}  // namespace

std::string_view WithoutNamespace(std::string_view name) {
  name.remove_prefix(name.find_last_of(":|") + 1);
  // Some converters drop the colon.
  if (constexpr std::string_view kMixamo = "mixamorig"; name.starts_with(kMixamo))
    name.remove_prefix(std::min(name.find_first_not_of("0123456789_", kMixamo.size()), name.size()));
  return name;
}

absl::StatusOr<std::vector<ModelClip>> RemapClips(Model from, const Skeleton& to, std::vector<std::string>& warnings) {
  return ClipRemapper(std::move(from), to, warnings).Run();
}

}  // namespace posecast
