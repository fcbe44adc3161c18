#include "posecast/authoring/locomotion.h"

#include <algorithm>
#include <cmath>

#include "posecast/import/clip_names.h"
#include "posecast/import/conventions.h"
#include "posecast/import/model.h"
#include "posecast/import/pose_error.h"
#include "posecast/import/posture.h"

namespace posecast::authoring {
namespace {

// How far a root must travel for a clip to have root motion, as shares of a leg's length. Hips that fall or lean, and
// stay over the feet, go nowhere.
constexpr double kLeastTravelOfGait = 0.2;
constexpr double kLeastTravelOfRoot = 0.5;
constexpr double kLeastTravelOfHips = 1;

// A gait that the starter graph plays is turned if it heads this many degrees from +Z.
constexpr double kLeastHeadingToFix = 10;

class LocomotionPlanner {
 public:
  LocomotionPlanner(const Rig& rig, const BodyParts& parts)
      : rig_(rig), skeleton_(rig.skeleton()), parts_(parts), rest_(RestMatrices(skeleton_)) {
    // Feet that are IK controls hang from the root, so their legs cannot be measured.
    const double extent = PoseError(skeleton_).extent();
    const double leg = parts.has_feet() ? Distance(parts.hips, parts.feet[0]) : 0;
    leg_length_ = leg > extent / 10 ? leg : extent / 3;
  }

  Locomotion Run() {
    ChooseRoot();
    for (const RigClip& clip : rig_.clips) plan_.clips.push_back(PlanClip(clip));
    ChooseGaits();
    for (const auto& [name, degrees] : GaitHeadings(rig_)) {
      const RigClip* clip = rig_.FindClip(name);
      const bool is_played =
          clip == plan_.idle || std::ranges::count(plan_.gaits, clip, &Locomotion::BlendPoint::clip) > 0;
      if (std::abs(degrees) >= (is_played ? kLeastHeadingToFix : kStrayHeading)) PlanOf(*clip).heading = degrees;
    }
    return std::move(plan_);
  }

 private:
  double Distance(int a, int b) const { return glm::distance(rest_[a][3], rest_[b][3]); }
  ClipPlan& PlanOf(const RigClip& clip) { return plan_.clips[&clip - rig_.clips.data()]; }

  // Returns the metres over the ground between the joint's first and last places.
  double TravelOf(int joint, const RigClip& clip) const {
    const glm::vec4 travel =
        ModelPoseAt(skeleton_, *clip.keys, clip.duration())[joint][3] - ModelPoseAt(skeleton_, *clip.keys, 0)[joint][3];
    return glm::length(glm::vec2(travel.x, travel.z));
  }

  // The root is the highest joint that travels on the way down to the hips, or else the hips.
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
      return std::ranges::any_of(rig_.clips, [&](const RigClip& clip) {
        return TravelOf(joint, clip) > kLeastTravelOfGait * leg_length_ &&
               (joint == chain.front() || IsLocomotion(clip.name));
      });
    };
    const auto traveller = std::ranges::find_if(chain, travels);
    if (traveller != chain.end()) {
      plan_.root_joint = *traveller;
    } else {
      plan_.root_joint = parts_.has_feet() && !chain.empty() ? chain.back() : top;
    }
    const glm::vec3 place = rest_[plan_.root_joint][3];
    const auto lowest = std::ranges::min(rest_, {}, [](const glm::mat4& joint) { return joint[3].y; })[3].y;
    plan_.is_root_in_body = place.y - lowest > 0.4 * leg_length_;
  }

  ClipPlan PlanClip(const RigClip& clip) const {
    Stride stride = Stride::Of(skeleton_, parts_, clip);
    ClipPlan plan{.clip = &clip, .speed = stride.speed};
    plan.is_gait = !stride.footfalls.empty() && (IsLocomotion(clip.name) || SaysNothing(clip.name));
    if (plan.is_gait) plan.footfalls = std::move(stride.footfalls);

    double least_travel = plan_.is_root_in_body ? kLeastTravelOfHips : kLeastTravelOfRoot;
    if (plan.is_gait || IsLocomotion(clip.name)) least_travel = kLeastTravelOfGait;
    // Root motion would take the body away from feet that are not below the root.
    const bool carries_feet = std::ranges::all_of(
        parts_.feet, [&](int foot) { return foot == kNoJoint || skeleton_.IsAbove(plan_.root_joint, foot); });
    const double travel = TravelOf(plan_.root_joint, clip);
    plan.has_root_motion = carries_feet && travel > least_travel * leg_length_;
    if (plan.has_root_motion) plan.speed = travel / (clip.duration() - clip.loop_start);
    return plan;
  }

  void ChooseGaits() {
    const auto [idle, walk, run, sprint] = Gaits::Of(rig_);
    plan_.idle = idle;
    for (const auto& [clip, usual_speed] : {std::pair(walk, 1.4), std::pair(run, 4.0), std::pair(sprint, 6.5)}) {
      if (clip == nullptr || !Moves(skeleton_, *clip)) continue;
      ClipPlan& own = PlanOf(*clip);
      if (!own.is_gait && !own.has_root_motion) own.speed = usual_speed;
      own.is_gait = true;
      plan_.gaits.push_back(
          {plan_.gaits.empty() ? own.speed : std::max(own.speed, 1.2 * plan_.gaits.back().speed), clip});
    }
    if (plan_.idle != nullptr || !plan_.gaits.empty() || rig_.clips.empty()) return;
    // Exporters leave empty takes and single poses beside the real clips.
    plan_.idle = &*std::ranges::max_element(rig_.clips, {}, [&](const RigClip& clip) {
      return std::pair(Moves(skeleton_, clip), clip.duration() - clip.loop_start > 0.1);
    });
  }

  const Rig& rig_;
  const Skeleton& skeleton_;
  const BodyParts& parts_;
  std::vector<glm::mat4> rest_;
  double leg_length_ = 0;
  Locomotion plan_;
};

}  // namespace

Locomotion Locomotion::Of(const Rig& rig, const BodyParts& parts) { return LocomotionPlanner(rig, parts).Run(); }

}  // namespace posecast::authoring
