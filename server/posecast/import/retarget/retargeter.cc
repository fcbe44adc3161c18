#include "posecast/import/retarget/retargeter.h"

#include <algorithm>
#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/retarget/creature_pairing.h"
#include "posecast/import/retarget/humanoid_body.h"
#include "posecast/import/retarget/skeleton_match.h"
#include "posecast/import/retarget/standing.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Adds the model's other nodes to its skeleton, as hidden joints that no clip moves.
void AddOtherNodes(Model& model) {
  if (model.other_nodes.empty()) return;
  const int own = model.skeleton.size();
  std::vector<Joint> joints(model.skeleton.joints().begin(), model.skeleton.joints().end());
  joints.insert(joints.end(), model.other_nodes.begin(), model.other_nodes.end());
  model.skeleton = Skeleton(std::move(joints));
  model.other_nodes.clear();
  const auto others = model.skeleton.rest_pose().subspan(own);
  for (ModelClip& clip : model.clips) {
    clip.sample = [own, rest = std::vector(others.begin(), others.end()), inner = std::move(clip.sample)](
                      double time, StepSide side, std::span<Transform> pose) {
      inner(time, side, pose.first(own));
      std::ranges::copy(rest, pose.begin() + own);
    };
  }
}

// Turns the model's humanoid to stand along +Y and face +Z. Returns the rotation.
glm::dmat3 StandUp(const Humanoid& humanoid, Model& model) {
  const RigidSkeleton skeleton(model.skeleton);
  const glm::dmat3 axes =
      FindStandardAxes(humanoid, skeleton.rest_pose(), SamplePoses(skeleton, model.clips), model.is_motion_capture);
  ChangeSpace({axes}, model);
  return axes;
}

// Returns the target's joint that carries its travel, or kNoJoint if the hips do.
int FindRoot(const Model& target, const RetargetOptions& options, const BodyPairing& pairing) {
  const int root = target.skeleton.Find(options.root_joint).value_or(target.default_root);
  return target.skeleton.IsAbove(root, pairing.target.hips) && pairing.map.Find(root) == nullptr ? root : kNoJoint;
}

}  // namespace

absl::StatusOr<Retargeter> Retargeter::Create(const Model& target, Model source, const RetargetOptions& options) {
  AddOtherNodes(source);
  Model turned{.skeleton = target.skeleton,
               .bindings = target.bindings,
               .humanoid_names = target.humanoid_names,
               .is_motion_capture = target.is_motion_capture};
  // Only the model's own clips may show how it stands, or each file would change how the next is retargeted.
  std::ranges::copy_if(target.clips, std::back_inserter(turned.clips), std::not_fn(&ModelClip::is_retargeted));
  ChangeSpace({options.axes}, turned);
  if (!turned.humanoid_names.empty()) turned.humanoid_names.resize(turned.skeleton.size());
  POSECAST_ASSIGN(SkeletonMatch match, MatchSkeletons(turned, source, options.joints));

  glm::dmat3 source_turn(1.0);
  glm::dmat3 target_turn(1.0);
  const auto pair_bodies = [&]() -> BodyPairing {
    if (!match.humanoids) {
      source_turn = FindMatchingAxes(turned.skeleton, source.skeleton, match.pairs);
      ChangeSpace({source_turn}, source);
      return PairCreatures(turned.skeleton, source, match.pairs);
    }
    const auto& [target_humanoid, source_humanoid] = *match.humanoids;
    target_turn = StandUp(target_humanoid, turned);
    source_turn = StandUp(source_humanoid, source);
    BodyPairing pairing{MeasureHumanoid(turned, target_humanoid, UseClips::kIfNeeded),
                        MeasureHumanoid(source, source_humanoid, UseClips::kAlways)};
    FindSoles(target.mesh, turned, pairing.target);
    pairing.map = MapHumanoids(pairing.target, pairing.source);
    AddPairs(pairing.target.skeleton, match.pairs, pairing.map);
    return pairing;
  };
  BodyPairing pairing = pair_bodies();
  if (!std::isnormal(pairing.scale())) return Invalid("its joints are too far apart to be measured");
  AddFollowers(pairing.target, target.mesh, target.bindings, pairing.map);
  AddAccessories(turned.skeleton, source.skeleton, pairing.map);
  // A joint that the rig pairs with nothing is to stay as it is.
  std::erase_if(pairing.map.accessories, [&](const JointPair& accessory) {
    return std::ranges::count(match.pairs, accessory.target, &JointPair::target) > 0;
  });
  pairing.root = FindRoot(target, options, pairing);
  pairing.joins_hands = options.joins_hands;
  Retargeter retargeter(std::move(pairing));
  retargeter.clips_ = std::move(source.clips);
  retargeter.rig_axes_ = options.axes;
  retargeter.source_turn_ = source_turn;
  retargeter.target_turn_ = target_turn;
  retargeter.doubts_ = std::move(match.doubts);
  return retargeter;
}

absl::StatusOr<std::vector<ModelClip>> Retargeter::Clips() const {
  Model made{.skeleton = pairing_.target.skeleton.skeleton()};
  for (const ModelClip& clip : clips_) {
    POSECAST_ASSIGN(made.clips.emplace_back(), TransferClip(pairing_, clip));
  }
  ChangeSpace({glm::transpose(target_turn_ * rig_axes_)}, made);
  return std::move(made.clips);
}

Retargeting Retargeter::Describe() const {
  const auto& [target, source, map, root, joins_hands] = pairing_;
  Retargeting described{.method = Retargeting::Method::kJointList};
  if (target.humanoid && source.humanoid) {
    const bool is_named = std::min(target.humanoid->evidence, source.humanoid->evidence) == Humanoid::Evidence::kNames;
    described.method = is_named ? Retargeting::Method::kHumanoidNames : Retargeting::Method::kHumanoidShape;
  }
  const Skeleton& to = target.skeleton.skeleton();
  const Skeleton& from = source.skeleton.skeleton();
  std::set<int> moved = {root};
  std::set<int> used;
  for (const JointLink& link : map.links) {
    if (link.source == kNoJoint) continue;
    described.joints.emplace_back(to[link.joint].name, from[link.source].name);
    moved.insert(link.joint);
    used.insert({link.source, link.second_source});
  }
  for (const auto [joint, namesake] : map.accessories) {
    described.joints.emplace_back(to[joint].name, from[namesake].name);
    moved.insert(joint);
    used.insert(namesake);
  }
  for (const TwistLink& twist : map.twists) moved.insert(twist.joint);
  for (int joint = 0; joint < to.size(); ++joint) {
    if (!moved.contains(joint) && !to[joint].hidden) described.unmoved.push_back(to[joint].name);
  }
  // A joint above a used one is not lost, since its turn is part of that joint's.
  for (int joint = from.size() - 1; joint >= 0; --joint) {
    if (used.contains(joint)) used.insert(from[joint].parent);
    if (!used.contains(joint) && !from[joint].hidden)
      described.unused.insert(described.unused.begin(), from[joint].name);
  }
  return described;
}

}  // namespace posecast
