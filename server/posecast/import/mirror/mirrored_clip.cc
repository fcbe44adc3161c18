#include "posecast/import/mirror/mirrored_clip.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "posecast/import/humanoid/joint_name.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/import/model/rigid_pose.h"

namespace posecast {
namespace {

constexpr glm::dvec3 kFlipX{-1, 1, 1};

// Mirrors poses of one skeleton.
//
// A mirror image of a joint's space is left-handed, so each joint has a constant *reflection* from its own space to its
// twin's. Every reflection is a rotation followed by negating all three axes, and is kept here as that rotation.
class PoseMirror {
 public:
  PoseMirror(const Skeleton& skeleton, const ModelClip& clip)
      : rigid_(skeleton), extent_(PoseError(skeleton).extent()), children_(skeleton.size() + 1) {
    for (int joint = 0; joint < skeleton.size(); ++joint) children_[skeleton[joint].parent + 1].push_back(joint);
    FindTwins();
    for (int joint = 0; joint < skeleton.size(); ++joint) reflections_.push_back(FindReflection(joint));
    FindSlidingJoints(clip);
  }

  void Apply(std::span<Transform> pose) const {
    const std::vector<Transform> source(pose.begin(), pose.end());
    for (int joint = 0; joint < skeleton().size(); ++joint) {
      const int twin = twins_[joint];
      if (twin == kNoJoint) continue;
      const Transform& rest = skeleton()[joint].rest;
      const Transform& twin_rest = skeleton()[twin].rest;
      const glm::dquat back = glm::conjugate(ReflectionOf(skeleton()[joint].parent));
      pose[joint] = rest;
      pose[joint].rotation = glm::normalize(back * glm::dquat(source[twin].rotation) * reflections_[joint]);
      // A bone that does not stretch keeps its own length, where the two sides differ a little.
      const glm::dvec3 mirrored_rest = -(back * glm::dvec3(twin_rest.translation));
      const bool is_near =
          glm::distance(mirrored_rest, glm::dvec3(rest.translation)) <= 0.01 * glm::length(rest.translation);
      const glm::dvec3 start =
          (twin == joint || slides_[twin]) && !is_near ? mirrored_rest : glm::dvec3(rest.translation);
      pose[joint].translation = start - back * glm::dvec3(source[twin].translation - twin_rest.translation);
      for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec3 along = glm::abs(NearestAxis(glm::mat3_cast(reflections_[joint])[axis]));
        const double at_rest = glm::dot(along, glm::dvec3(twin_rest.scale));
        const double now = glm::dot(along, glm::dvec3(source[twin].scale));
        pose[joint].scale[axis] = static_cast<float>(at_rest != 0 ? rest.scale[axis] * now / at_rest : now);
      }
    }
  }

 private:
  const Skeleton& skeleton() const { return rigid_.skeleton(); }
  const std::vector<int>& ChildrenOf(int joint) const { return children_[joint + 1]; }
  glm::dquat ReflectionOf(int joint) const {
    return joint == kNoJoint ? glm::dquat(0, kLeftwards) : reflections_[joint];
  }

  // Returns how far `other` rests from the mirror image of `joint`.
  double Mismatch(int joint, int other) const { return glm::distance(rigid_.rest(joint) * kFlipX, rigid_.rest(other)); }

  // Fills in `slides_`, from a few samples of the clip.
  void FindSlidingJoints(const ModelClip& clip) {
    constexpr int kSamples = 9;
    for (const Joint& joint : skeleton().joints())
      slides_.push_back(joint.parent == kNoJoint || glm::length(rigid_.rest(joint.parent)) < 0.02 * extent_);
    std::vector<Transform> pose(skeleton().size());
    for (int sample = 0; sample < kSamples; ++sample) {
      clip.sample(double{clip.duration} * sample / kSamples, StepSide::kAfter, pose);
      for (int joint = 0; joint < skeleton().size(); ++joint) {
        const glm::vec3& rest = skeleton()[joint].rest.translation;
        if (glm::distance(pose[joint].translation, rest) > 0.05f * glm::length(rest)) slides_[joint] = true;
      }
    }
  }

  // Fills in `twins_`. Twins always have parents that are twins.
  void FindTwins() {
    std::map<std::string_view, int> named;
    for (int joint = 0; joint < skeleton().size(); ++joint) named.emplace(skeleton()[joint].name, joint);
    std::vector<int> namesakes(skeleton().size(), kNoJoint);
    for (int joint = 0; joint < skeleton().size(); ++joint) {
      const auto found = named.find(WithSidesSwapped(skeleton()[joint].name));
      if (found != named.end() && found->second != joint) namesakes[joint] = found->second;
    }
    twins_.assign(skeleton().size(), kNoJoint);
    for (int joint = 0; joint < skeleton().size(); ++joint) {
      const int parent = skeleton()[joint].parent;
      if (twins_[joint] != kNoJoint || (parent != kNoJoint && twins_[parent] == kNoJoint)) continue;
      const std::vector<int>& candidates = ChildrenOf(parent == kNoJoint ? kNoJoint : twins_[parent]);
      const bool has_namesake = std::ranges::find(candidates, namesakes[joint]) != candidates.end();
      const int twin = has_namesake ? namesakes[joint] : TwinByPlace(joint, candidates, namesakes);
      if (twin == kNoJoint || twins_[twin] != kNoJoint) continue;
      twins_[joint] = twin;
      twins_[twin] = joint;
    }
  }

  // Returns the one of `candidates` that is the twin of a joint whose name does not say, or kNoJoint.
  int TwinByPlace(int joint, std::span<const int> candidates, std::span<const int> namesakes) const {
    // Joints may lie on top of each other, as collar bones do at the spine, so their children count too.
    const auto mismatch = [&](int other) {
      const std::vector<int>& own = ChildrenOf(joint);
      const std::vector<int>& others = ChildrenOf(other);
      return Mismatch(joint, other) + (own.size() == 1 && others.size() == 1 ? Mismatch(own[0], others[0]) / 2 : 0);
    };
    int best = kNoJoint;
    for (const int other : candidates) {
      if (twins_[other] == kNoJoint && namesakes[other] == kNoJoint &&
          (best == kNoJoint || mismatch(other) < mismatch(best)))
        best = other;
    }
    const bool is_only_choice = candidates.size() == 1 && ChildrenOf(skeleton()[joint].parent).size() == 1;
    if (best != kNoJoint && (is_only_choice || Mismatch(joint, best) < 0.03 * extent_)) return best;
    // The trunk of a skeleton that rests in some pose is off the middle, but still leads to both sides.
    const bool is_in_middle = std::ranges::find(candidates, joint) != candidates.end();
    const bool has_side = JointName(skeleton()[joint].name).side() != kNoSide;
    return is_in_middle && !has_side && !ChildrenOf(joint).empty() ? joint : kNoJoint;
  }

  // Returns how well `reflection` takes the offsets of the joint's children to those of their twins, from -1 to 1. It
  // is 1 for a joint without such children.
  double Agreement(int joint, const glm::dquat& reflection) const {
    double sum = 0;
    double most = 0;
    for (const int child : ChildrenOf(joint)) {
      if (twins_[child] == kNoJoint) continue;
      const glm::dvec3 own = skeleton()[child].rest.translation;
      const glm::dvec3 twins = skeleton()[twins_[child]].rest.translation;
      sum -= glm::dot(reflection * own, twins);
      most += glm::length(own) * glm::length(twins);
    }
    return most > 0 ? sum / most : 1;
  }

  // Returns the rotation that relates the joint's axes to the mirror image of its twin's. In a symmetric rest pose, the
  // two rest rotations give it. Otherwise it is the nearest combination of quarter turns that fits the joints' bones.
  glm::dquat FindReflection(int joint) const {
    const int twin = twins_[joint];
    if (twin == kNoJoint) return kNoTurn;
    const glm::dquat from_rest = glm::conjugate(glm::dquat(skeleton()[twin].rest.rotation)) *
                                 ReflectionOf(skeleton()[joint].parent) * glm::dquat(skeleton()[joint].rest.rotation);
    glm::dquat best = from_rest;
    const double agreement = Agreement(joint, from_rest);
    if (Mismatch(joint, twin) < 0.002 * extent_ && agreement > 0.9995) return from_rest;
    // The rest pose of some motion capture is so far from symmetric that any quarter turns may be the right ones.
    const bool is_far_off = agreement < 0.5;
    double nearest = is_far_off ? -1 : 0.7;
    const std::array directions = {kLeftwards, kUpwards, kForwards, -kLeftwards, -kUpwards, -kForwards};
    for (const glm::dvec3& x : directions) {
      for (const glm::dvec3& y : directions) {
        if (glm::dot(x, y) != 0) continue;
        const glm::dquat quarter_turns = glm::quat_cast(glm::dmat3(x, y, glm::cross(x, y)));
        const double nearness = std::abs(glm::dot(quarter_turns, from_rest));
        if (nearness <= nearest || Agreement(joint, quarter_turns) < (is_far_off ? 0.95 : 0.9995)) continue;
        best = quarter_turns;
        nearest = nearness;
      }
    }
    const std::vector<int>& children = ChildrenOf(joint);
    if (twin == joint || children.size() != 1 || twins_[children[0]] == kNoJoint) return best;
    return RotationBetween(best * -glm::dvec3(skeleton()[children[0]].rest.translation),
                           skeleton()[twins_[children[0]]].rest.translation) *
           best;
  }

  RigidSkeleton rigid_;
  double extent_;
  std::vector<std::vector<int>> children_;  // The joints without a parent, and then the children of each joint.
  std::vector<int> twins_;
  std::vector<glm::dquat> reflections_;
  // Whether each joint is placed freely, as the hips and IK targets are, instead of being the end of a rigid bone.
  std::vector<bool> slides_;
};

}  // namespace

ModelClip Mirrored(const Skeleton& skeleton, std::span<const Morph> morphs, ModelClip clip) {
  for (MorphTrack& track : clip.morph_tracks) {
    const std::string twin = WithSidesSwapped(track.morph);
    if (std::ranges::count(morphs, twin, &Morph::name) > 0) track.morph = twin;
  }
  const auto mirror = std::make_shared<const PoseMirror>(skeleton, clip);
  clip.sample = [mirror, inner = std::move(clip.sample)](double time, StepSide side, std::span<Transform> pose) {
    inner(time, side, pose);
    mirror->Apply(pose);
  };
  return clip;
}

}  // namespace posecast
