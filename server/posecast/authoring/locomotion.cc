#include "posecast/authoring/locomotion.h"

#include <algorithm>
#include <cmath>

#include "posecast/authoring/gait_choice.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/import/body/posture.h"
#include "posecast/import/body/scale_and_axes_guess.h"
#include "posecast/import/model/model.h"
#include "posecast/import/model/pose_error.h"

namespace posecast::authoring {
namespace {

// How far the root joint must travel for a clip to have root motion, in leg lengths: in a gait, in any other clip, and
// in any other clip if the root is the hips. The last is largest, since hips can fall or lean without going anywhere.
constexpr double kLeastTravelOfGait = 0.2;
constexpr double kLeastTravelOfRoot = 0.5;
constexpr double kLeastTravelOfHips = 1;

// A gait that the starter graph plays is rotated to +Z if it travels at least this many degrees off that axis.
constexpr double kLeastHeadingToFix = 10;

// Fills in a Locomotion, one stage after another.
class LocomotionPlanner {
 public:
  LocomotionPlanner(const Rig& rig, const BodyParts& parts)
      : rig_(rig),
        skeleton_(rig.skeleton()),
        parts_(parts),
        rest_(RestMatrices(skeleton_)),
        posture_(Posture::Of(rig)) {
    // Feet that are IK controls hang from the root, so their legs cannot be measured.
    const double extent = PoseError(skeleton_).extent();
    const double leg = parts.has_feet() ? Distance(parts.hips, parts.feet[0]) : 0;
    leg_length_ = leg > extent / 10 ? leg : extent / 3;
  }

  // Runs all the stages, and returns the plan. Call it only once.
  Locomotion Run() {
    for (const RigClip& clip : rig_.clips) plan_.clips.push_back(PlanSteps(clip));
    ChooseRoot();
    for (ClipPlan& clip : plan_.clips) PlanTravel(clip);
    ChooseGaits();
    for (const auto& [name, degrees] : GaitHeadings(rig_)) {
      const RigClip* clip = rig_.FindClip(name);
      const bool is_played =
          clip == plan_.idle || std::ranges::count(plan_.gaits, clip, &Locomotion::BlendPoint::clip) > 0;
      if (std::abs(degrees) >= (is_played ? kLeastHeadingToFix : kMinStrayHeading)) PlanOf(*clip).heading = degrees;
    }
    return std::move(plan_);
  }

 private:
  // Returns the distance between joints `a` and `b` in the rest pose.
  double Distance(int a, int b) const { return glm::distance(rest_[a][3], rest_[b][3]); }
  ClipPlan& PlanOf(const RigClip& clip) { return plan_.clips[&clip - rig_.clips.data()]; }

  // Returns the joint's displacement over the ground, from the clip's start to its end.
  glm::vec3 DisplacementOf(int joint, const RigClip& clip) const {
    const glm::vec4 travel =
        ModelPoseAt(skeleton_, *clip.keys, clip.duration())[joint][3] - ModelPoseAt(skeleton_, *clip.keys, 0)[joint][3];
    return {travel.x, 0, travel.z};
  }
  // Returns the length of DisplacementOf.
  double TravelOf(int joint, const RigClip& clip) const { return glm::length(DisplacementOf(joint, clip)); }

  // Chooses the root joint: the first joint that travels, along the chain from the top of the hierarchy to the hips, or
  // else the hips. A joint that stays still while a gait moves the hips cannot be the root, since the hips would snap
  // back to it in every cycle.
  void ChooseRoot() {
    const int top = MainRoot(skeleton_);
    std::vector<int> chain;
    for (int joint = parts_.has_feet() ? parts_.hips : top; joint != kNoJoint; joint = skeleton_[joint].parent) {
      if (!skeleton_[joint].hidden) chain.insert(chain.begin(), joint);
    }
    const auto joints = skeleton_.joints();
    while (!parts_.has_feet() && !chain.empty() && std::ranges::count(joints, chain.back(), &Joint::parent) == 1)
      chain.push_back(static_cast<int>(std::ranges::find(joints, chain.back(), &Joint::parent) - joints.begin()));
    const auto travels = [&](int joint) {
      const auto goes = [&](const ClipPlan& plan) {
        return TravelOf(joint, *plan.clip) > kLeastTravelOfGait * leg_length_ &&
               (joint == chain.front() || plan.is_gait || NameMeansLocomotion(plan.clip->name));
      };
      const auto is_left_behind = [&](const ClipPlan& plan) {
        const double hips_travel = plan.is_gait ? TravelOf(chain.back(), *plan.clip) : 0;
        return hips_travel > kLeastTravelOfRoot * leg_length_ && TravelOf(joint, *plan.clip) < hips_travel / 4;
      };
      return std::ranges::any_of(plan_.clips, goes) && std::ranges::none_of(plan_.clips, is_left_behind);
    };
    const auto traveller = std::ranges::find_if(chain, travels);
    if (traveller != chain.end()) {
      plan_.root_joint = *traveller;
    } else {
      plan_.root_joint = parts_.has_feet() && !chain.empty() ? chain.back() : top;
    }
    const glm::vec3 position = rest_[plan_.root_joint][3];
    const auto lowest = std::ranges::min(rest_, {}, [](const glm::mat4& joint) { return joint[3].y; })[3].y;
    plan_.is_root_in_body = position.y - lowest > 0.4 * leg_length_;
  }

  // Starts a clip's plan by measuring its footsteps: whether it is a gait, and its footfalls.
  ClipPlan PlanSteps(const RigClip& clip) const {
    Stride stride = Stride::Of(skeleton_, parts_, clip);
    ClipPlan plan{.clip = &clip, .speed = stride.speed};
    plan.is_gait = !stride.footfalls.empty() && (NameMeansLocomotion(clip.name) || IsDefaultTakeName(clip.name) ||
                                                 (posture_ && posture_->CourseOf(clip, {0, 1, 0})));
    if (plan.is_gait) {
      plan.direction = stride.direction;
      plan.footfalls = std::move(stride.footfalls);
    }
    return plan;
  }

  // Decides whether the clip has root motion, and if so takes its speed and its direction from the root.
  void PlanTravel(ClipPlan& plan) const {
    const RigClip& clip = *plan.clip;
    double least_travel = plan_.is_root_in_body ? kLeastTravelOfHips : kLeastTravelOfRoot;
    if (plan.is_gait || NameMeansLocomotion(clip.name)) least_travel = kLeastTravelOfGait;
    // Root motion would take the body away from feet that are not below the root.
    const bool carries_feet = std::ranges::all_of(
        parts_.feet, [&](int foot) { return foot == kNoJoint || skeleton_.IsAbove(plan_.root_joint, foot); });
    const double travel = TravelOf(plan_.root_joint, clip);
    plan.has_root_motion = carries_feet && travel > least_travel * leg_length_;
    if (!plan.has_root_motion) return;
    plan.speed = travel / (clip.duration() - clip.loop_start);
    plan.direction = glm::normalize(DisplacementOf(plan_.root_joint, clip));
  }

  // Chooses the idle and the points of the blend.
  void ChooseGaits() {
    const auto [idle, walk, run, sprint] = FindGaits(rig_, plan_.clips);
    plan_.idle = idle;
    for (const auto& [clip, usual_speed] : {std::pair(walk, 1.4), std::pair(run, 4.0), std::pair(sprint, 6.5)}) {
      if (clip == nullptr || !PoseChanges(skeleton_, *clip)) continue;
      ClipPlan& own = PlanOf(*clip);
      if (!own.is_gait && !own.has_root_motion) own.speed = usual_speed;
      own.is_gait = true;
      plan_.gaits.push_back(
          {plan_.gaits.empty() ? own.speed : std::max(own.speed, 1.2 * plan_.gaits.back().speed), clip});
    }
    const bool travels = std::ranges::any_of(
        plan_.gaits, [&](const Locomotion::BlendPoint& gait) { return PlanOf(*gait.clip).has_root_motion; });
    for (const auto& [speed, clip] : plan_.gaits)
      PlanOf(*clip).needs_root_track = travels && !PlanOf(*clip).has_root_motion;
    if (plan_.idle != nullptr || !plan_.gaits.empty() || rig_.clips.empty()) return;
    // Exporters leave empty takes and single poses beside the real clips.
    plan_.idle = &*std::ranges::max_element(rig_.clips, {}, [&](const RigClip& clip) {
      return std::pair(PoseChanges(skeleton_, clip), clip.duration() - clip.loop_start > 0.1);
    });
  }

  const Rig& rig_;
  const Skeleton& skeleton_;
  const BodyParts& parts_;
  std::vector<glm::mat4> rest_;  // Each joint's model-space matrix in the rest pose.
  std::optional<Posture> posture_;
  double leg_length_ = 0;
  Locomotion plan_;
};

}  // namespace

Locomotion Locomotion::Of(const Rig& rig, const BodyParts& parts) { return LocomotionPlanner(rig, parts).Run(); }

Gaits Gaits::Of(const Rig& rig) {
  if (rig.skeleton().size() > 0) return FindGaits(rig, Locomotion::Of(rig, BodyParts::Of(rig.skeleton())).clips);
  std::vector<ClipPlan> plans;
  plans.reserve(rig.clips.size());
  for (const RigClip& clip : rig.clips) plans.push_back({.clip = &clip});
  return FindGaits(rig, plans);
}

}  // namespace posecast::authoring
