#include "posecast/import/retarget/clip_transfer.h"

#include <algorithm>
#include <cmath>

#include "posecast/diagnostics/names.h"
#include "posecast/import/bake/bake.h"
#include "posecast/import/retarget/foot_planting.h"
#include "posecast/import/retarget/joined_hands.h"
#include "posecast/import/retarget/root_path.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

constexpr double kLongestKeyGap = 1 / 23.5;  // In seconds. It lets keys at 24 a second stand as they are.

// Returns the clip's key times from its start to its end, with more in any gap that is too long.
std::vector<float> DenseTimes(const ModelClip& clip) {
  std::vector<float> corners = {clip.duration};
  MergeTimes(clip.times, corners);
  std::vector<float> times = {0};
  for (const float corner : corners) {
    const double from = times.back();
    if (corner - from < kTimeTolerance) continue;
    // The pose holds until the first key.
    const int pieces = corner <= clip.loop_start ? 1 : static_cast<int>(std::ceil((corner - from) / kLongestKeyGap));
    for (int piece = 1; piece < pieces; ++piece)
      times.push_back(static_cast<float>(glm::mix<double>(from, corner, static_cast<double>(piece) / pieces)));
    times.push_back(corner);
  }
  return times;
}

// Whether a joint jumps between two poses that are a moment apart.
bool IsStep(std::span<const Transform> before, std::span<const Transform> after) {
  return !std::ranges::equal(before, after, [](const Transform& a, const Transform& b) {
    return std::abs(glm::dot(a.rotation, b.rotation)) > 0.99999f &&
           glm::distance(a.translation, b.translation) <= 1e-3f * glm::length(a.translation) + 1e-6f;
  });
}

// Returns the local transform of an accessory whose namesake has gone from `source_rest` to `source`.
Transform MoveAlike(const Transform& rest, const Transform& source_rest, const Transform& source) {
  const auto ratio = [](float to, float from) { return to != 0 && from != 0 ? to / from : 1; };
  const float reach = ratio(glm::length(rest.translation), glm::length(source_rest.translation));
  Transform moved{rest.translation + reach * (source.translation - source_rest.translation),
                  rest.rotation * glm::conjugate(source_rest.rotation) * source.rotation, source.scale};
  for (int axis = 0; axis < 3; ++axis) moved.scale[axis] *= ratio(rest.scale[axis], source_rest.scale[axis]);
  return moved;
}

// Retargets one clip: it copies the source's turns at each key, corrects the hands and feet, and writes curves.
class ClipTransfer {
 public:
  ClipTransfer(const BodyPairing& pairing, const ModelClip& clip)
      : pairing_(pairing),
        target_(pairing.target),
        source_(pairing.source),
        clip_(clip),
        root_path_(source_, clip),
        source_feet_(target_.legs.size()),
        accessories_(pairing.map.accessories.size()) {}

  ModelClip Run(std::span<const float> times) {
    std::vector<Transform> before(source_.skeleton.size());
    std::vector<Transform> after = before;
    for (const float time : times) {
      clip_.sample(time, StepSide::kBefore, before);
      clip_.sample(time, StepSide::kAfter, after);
      if (time > 0 && IsStep(before, after)) AddKey(time, before);
      AddKey(time, after);
    }
    PlantFeet(target_, times_, source_feet_, EndsAsItStarts(), poses_);
    const std::vector<RigidJoint> roots = root_path_.Finish(times_);
    for (size_t key = 0; key < poses_.size(); ++key) {
      PlaceJoints(poses_[key]);
      PoseOtherJoints(roots[key], poses_[key]);
    }
    ModelClip made = ModelClip::Of(clip_.name, clip_.duration, target_.skeleton.skeleton(), MakeCurves());
    made.frame_rate = clip_.frame_rate;
    made.loop_start = clip_.loop_start;
    made.morph_tracks = clip_.morph_tracks;
    made.is_retargeted = true;
    made.joins_hands = pairing_.joins_hands || clip_.joins_hands;
    return made;
  }

 private:
  void AddKey(float time, std::span<const Transform> local) {
    const RigidPose from = source_.skeleton.PoseOf(local);
    root_path_.Add(time, local, from);
    for (size_t leg = 0; leg < source_feet_.size(); ++leg)
      source_feet_[leg].push_back(FootPlace::Of(source_.legs[leg], from, pairing_.scale()));

    times_.push_back(time);
    for (size_t i = 0; const auto [joint, namesake] : pairing_.map.accessories) {
      accessories_[i++].push_back(MoveAlike(target_.skeleton.skeleton()[joint].rest,
                                            source_.skeleton.skeleton()[namesake].rest, local[namesake]));
    }
    RigidPose& pose = poses_.emplace_back(target_.skeleton.rest_pose());
    CopyTurns(from, pose);
    LimitHipRoll(from, pose);
    PlaceJoints(pose);
    const glm::dvec3 pelvis = source_.Pelvis(from) - source_.home - kUpwards * source_.AnkleHeight();
    pose[target_.hips].position +=
        pelvis * pairing_.scale() + target_.home + kUpwards * target_.AnkleHeight() - target_.Pelvis(pose);
    PlaceJoints(pose);
    if (pairing_.joins_hands || clip_.joins_hands) JoinHands(source_, from, target_, pose);
  }

  // Turns each linked joint as far from its T-pose as its source is from its own.
  void CopyTurns(const RigidPose& from, RigidPose& pose) const {
    const auto turn_of = [&](int joint) { return from[joint].turn * glm::conjugate(source_.t_pose[joint]); };
    for (const auto& [joint, anchor, source, second_source, share] : pairing_.map.links) {
      if (source == kNoJoint) continue;
      const glm::dquat turn =
          second_source == kNoJoint ? turn_of(source) : PortableSlerp(turn_of(source), turn_of(second_source), share);
      pose[joint].turn = turn * target_.t_pose[joint];
    }
  }

  // Hips that are wide for their legs would lift one leg too far as they roll, and buckle the other. So they roll only
  // until one thigh is as far above the other as in the source.
  void LimitHipRoll(const RigidPose& from, RigidPose& pose) const {
    if (!target_.humanoid) return;
    const auto across = [](const Body& body, const RigidPose& of) {
      return of[body.legs[kLeft].limb.upper.front()].position - of[body.legs[kRight].limb.upper.front()].position;
    };
    glm::dquat& turn = pose[target_.hips].turn;
    const glm::dvec3 own = turn * across(target_, target_.skeleton.rest_pose());
    const double rise = across(source_, from).y * pairing_.scale();
    if (std::abs(rise) >= std::abs(own.y)) return;
    const glm::dvec3 level = DirectionOf(Across(kUpwards, own)) * std::sqrt(glm::dot(own, own) - rise * rise);
    const double uprightness = (turn * glm::conjugate(target_.t_pose[target_.hips]) * kUpwards).y;
    turn =
        PortableSlerp(kNoTurn, RotationBetween(own, level + kUpwards * rise), glm::smoothstep(0.3, 0.7, uprightness)) *
        turn;
  }

  // Works out the linked joints' positions from the hips' position and their anchors' turns.
  void PlaceJoints(RigidPose& pose) const {
    for (const JointLink& link : std::span(pairing_.map.links).subspan(1)) {
      const RigidJoint carried = target_.skeleton.CarriedBy(link.joint, link.anchor, pose[link.anchor]);
      pose[link.joint] = {carried.position, link.source == kNoJoint ? carried.turn : pose[link.joint].turn};
    }
  }

  // Poses the root, the twist joints, and the joints that only go along with their parents.
  void PoseOtherJoints(const RigidJoint& root, RigidPose& pose) const {
    const RigidSkeleton& skeleton = target_.skeleton;
    for (int joint = 0; joint < skeleton.size(); ++joint) {
      const int parent = skeleton.skeleton()[joint].parent;
      if (link_of_[joint] != nullptr) continue;
      if (parent != kNoJoint) pose[joint] = skeleton.CarriedBy(joint, parent, pose[parent]);
      if (twist_of_[joint] != nullptr) pose[joint].turn = TurnOf(*twist_of_[joint], pose);
      if (joint == pairing_.root) pose[joint] = {skeleton.rest(joint) + root.position * pairing_.scale(), root.turn};
    }
  }

  glm::dquat TurnOf(const TwistLink& twist, const RigidPose& pose) const {
    const RigidSkeleton& skeleton = target_.skeleton;
    // A joint that the rest of the limb hangs from turns about the line to it, so that the limb's end stays in place.
    const int pivot = skeleton.skeleton().IsAbove(twist.joint, twist.next) ? twist.joint : twist.bone;
    const glm::dvec3 axis = DirectionOf(skeleton.rest(twist.next) - skeleton.rest(pivot));
    const glm::dquat whole =
        TwistOf(glm::conjugate(pose[link_of_[twist.twisted]->anchor].turn) * pose[twist.twisted].turn, axis);
    return pose[twist.bone].turn * PortableSlerp(kNoTurn, whole, twist.share);
  }

  // Whether the source's feet end up where they started, relative to its hips, as in a loop.
  bool EndsAsItStarts() const {
    const glm::dvec3 travel = target_.Pelvis(poses_.back()) - target_.Pelvis(poses_.front());
    return std::ranges::all_of(source_feet_, [&](const std::vector<FootPlace>& foot) {
      return glm::distance(foot.front().ankle + travel, foot.back().ankle) < 0.1 * target_.leg_length;
    });
  }

  // Whether the joint's place relative to its parent can differ from the rest pose's.
  bool Slides(int joint) const {
    if (link_of_[joint] == nullptr) return joint == pairing_.root;
    const Skeleton& tree = target_.skeleton.skeleton();
    int above = tree[joint].parent;
    while (above != kNoJoint && link_of_[above] == nullptr) above = tree[above].parent;
    return above == kNoJoint || above != link_of_[joint]->anchor;
  }

  std::vector<Curve> MakeCurves() const {
    std::vector<Curve> curves;
    for (int joint = 0; joint < target_.skeleton.size(); ++joint) {
      if (link_of_[joint] == nullptr && twist_of_[joint] == nullptr && joint != pairing_.root) continue;
      Curve rotations{.joint = joint, .property = Curve::Property::kRotation, .times = times_};
      for (const RigidPose& pose : poses_) {
        const glm::dquat rotation = target_.skeleton.LocalRotation(pose, joint);
        rotations.values.emplace_back(rotation.x, rotation.y, rotation.z, rotation.w);
      }
      curves.push_back(std::move(rotations));
      if (!Slides(joint)) continue;
      Curve& translations = curves.emplace_back(Curve{.joint = joint, .times = times_});
      for (const RigidPose& pose : poses_)
        translations.values.emplace_back(target_.skeleton.LocalTranslation(pose, joint), 0);
    }
    for (size_t i = 0; i < accessories_.size(); ++i) {
      const int joint = pairing_.map.accessories[i].target;
      Curve translations{.joint = joint, .times = times_};
      Curve rotations{.joint = joint, .property = Curve::Property::kRotation, .times = times_};
      Curve scales{.joint = joint, .property = Curve::Property::kScale, .times = times_};
      for (const auto& [translation, rotation, scale] : accessories_[i]) {
        translations.values.emplace_back(translation, 0);
        rotations.values.emplace_back(rotation.x, rotation.y, rotation.z, rotation.w);
        scales.values.emplace_back(scale, 0);
      }
      curves.insert(curves.end(), {std::move(translations), std::move(rotations), std::move(scales)});
    }
    return curves;
  }

  // Returns, for each joint of the target, its element of `all` or null.
  template <typename Link>
  std::vector<const Link*> ByJoint(const std::vector<Link>& all) const {
    std::vector<const Link*> by_joint(target_.skeleton.size());
    for (const Link& link : all) by_joint[link.joint] = &link;
    return by_joint;
  }

  const BodyPairing& pairing_;
  const Body& target_;
  const Body& source_;
  const ModelClip& clip_;
  std::vector<const JointLink*> link_of_ = ByJoint(pairing_.map.links);
  std::vector<const TwistLink*> twist_of_ = ByJoint(pairing_.map.twists);
  RootPath root_path_;
  // These four have an entry for each key. A step is two keys at one time.
  std::vector<float> times_;
  std::vector<RigidPose> poses_;
  std::vector<std::vector<FootPlace>> source_feet_;  // There is a list for each leg.
  std::vector<std::vector<Transform>> accessories_;  // There is a list of local transforms for each.
};

}  // namespace

absl::StatusOr<ModelClip> TransferClip(const BodyPairing& pairing, const ModelClip& clip) {
  const std::vector<float> times = DenseTimes(clip);
  if (times.size() * std::max(pairing.target.skeleton.size(), pairing.source.skeleton.size()) > kMaxJointKeysInClip)
    return Invalid("clip {} needs more than the limit of {} keys times joints; cut it up", Quoted(clip.name),
                   kMaxJointKeysInClip);
  return ClipTransfer(pairing, clip).Run(times);
}

}  // namespace posecast
