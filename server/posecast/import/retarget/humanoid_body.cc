#include "posecast/import/retarget/humanoid_body.h"

#include <algorithm>

#include "posecast/import/retarget/standing.h"
#include "posecast/import/retarget/t_pose.h"

namespace posecast {
namespace {

// The size of a person's foot, in leg lengths, for a skeleton that does not show it.
constexpr double kUsualAnkleHeight = 0.09;
constexpr glm::dvec3 kUsualBall{0, -0.07, 0.16};

// Returns the heights of `joint` in `poses`.
std::vector<double> HeightsOf(int joint, std::span<const RigidPose* const> poses) {
  std::vector<double> heights;
  for (const RigidPose* pose : poses) heights.push_back(pose->at(joint).position.y);
  return heights;
}

// Corrects the T-pose of a foot and its toes, so that they are level in the poses in which the foot is lowest.
void LevelFoot(const HumanoidSide& side, double ankle_height, std::span<const RigidPose* const> poses, Body& body) {
  const double slack = 0.02 * body.leg_length;
  const int tip = side.toes != kNoJoint ? side.toes : side.leg.end;
  const double tip_height = Percentile(HeightsOf(tip, poses), 0.25);
  for (const int joint : {tip, side.leg.end}) {
    glm::dvec3 up(0.0);
    for (const RigidPose* pose : poses) {
      if (pose->at(side.leg.end).position.y < ankle_height + slack && pose->at(tip).position.y < tip_height + slack)
        up += body.t_pose[joint] * glm::conjugate(pose->at(joint).turn) * kUpwards;
    }
    body.t_pose[joint] = RotationBetween(up, kUpwards) * body.t_pose[joint];
  }
}

// Sets the legs' ankle heights from the clips, and levels the feet. Returns false if the body never stands in them.
bool TakeGroundFromClips(const Humanoid& humanoid, std::span<const RigidPose> clips, Body& body) {
  std::vector<const RigidPose*> upright;
  for (const RigidPose& pose : clips) {
    if (Bearing(humanoid, pose).is_upright()) upright.push_back(&pose);
  }
  if (upright.empty()) return false;
  std::array<double, 2> heights{};
  for (const int side : {kLeft, kRight})
    heights[side] = Percentile(HeightsOf(humanoid.sides[side].leg.end, upright), 0.1);
  for (const int side : {kLeft, kRight}) {
    // A foot that stays well above the other never comes down.
    const bool lands = heights[side] < heights[1 - side] + 0.05 * body.leg_length;
    body.legs[side].ankle_height = heights[lands ? side : 1 - side];
    if (lands) LevelFoot(humanoid.sides[side], heights[side], upright, body);
  }
  return true;
}

// Returns the height of the lowest joint of the limbs and the trunk in any of `poses`.
double LowestHeight(Humanoid humanoid, std::span<const RigidPose> poses) {
  double lowest = HUGE_VAL;
  for (const int* joint : humanoid.Slots()) {
    for (const RigidPose& pose : poses)
      lowest = *joint == kNoJoint ? lowest : std::min(lowest, pose[*joint].position.y);
  }
  return lowest;
}

// Sets the legs' ankle heights. `standing` is the pose that the T-pose was made from.
void FindGround(const Model& model, const Humanoid& humanoid, const StandingPose& standing,
                std::span<const RigidPose> clips, Body& body) {
  const RigidPose& pose = standing.is_neutral ? standing.pose : body.skeleton.rest_pose();
  const double ankles =
      std::min(pose[body.legs[kLeft].limb.end].position.y, pose[body.legs[kRight].limb.end].position.y);
  const bool is_on_ground = standing.is_neutral && ankles > -0.05 * body.leg_length && ankles < 0.6 * body.leg_length;
  for (Leg& leg : body.legs) leg.ankle_height = ankles;
  if ((is_on_ground && !model.is_motion_capture) || clips.empty() || TakeGroundFromClips(humanoid, clips, body)) return;
  for (Leg& leg : body.legs) leg.ankle_height = LowestHeight(humanoid, clips) + kUsualAnkleHeight / 2 * body.leg_length;
}

// Returns the vertices that the foot, or a joint below it, moves the most.
std::vector<SolePoint> SkinOfFoot(const Mesh& mesh, const Model& model, int foot, int toes, const Body& body) {
  const std::vector<glm::mat4> rest = RestMatrices(model.skeleton);
  const auto is_within = [&](int top, int joint) {
    return top != kNoJoint && (joint == top || model.skeleton.IsAbove(top, joint));
  };
  std::vector<SolePoint> skin;
  for (const MeshPart& part : mesh.parts) {
    for (const Vertex& vertex : part.vertices) {
      int heaviest = 0;
      for (int i = 1; i < 4; ++i) heaviest = vertex.weights[i] > vertex.weights[heaviest] ? i : heaviest;
      const auto& [joint, inverse_bind] = model.bindings[vertex.bindings[heaviest]];
      if (!is_within(foot, joint)) continue;
      const int carrier = is_within(toes, joint) ? toes : foot;
      skin.push_back({carrier, glm::dvec3(rest[joint] * (inverse_bind * glm::vec4(vertex.position, 1))) -
                                   body.skeleton.rest(carrier)});
    }
  }
  return skin;
}

// Returns `limb` as IK needs it. `bulge` is the direction in which its middle sticks out, in the T-pose.
BendingLimb AsBendingLimb(const Body& body, const HumanoidLimb& limb, const glm::dvec3& bulge) {
  return {{limb.upper}, {limb.middle}, limb.end, glm::conjugate(body.t_pose[limb.upper]) * bulge};
}

}  // namespace

Body MeasureHumanoid(const Model& model, const Humanoid& humanoid, UseClips use_clips) {
  Body body{.skeleton = RigidSkeleton(model.skeleton), .humanoid = humanoid, .hips = humanoid.hips};
  const std::vector<RigidPose> clips = SamplePoses(body.skeleton, model.clips);
  const StandingPose standing = FindStandingPose(body.skeleton, humanoid, model.bindings, clips);
  const bool reads_hinges = use_clips == UseClips::kAlways || !standing.is_neutral;
  body.t_pose = FindTPose(body.skeleton, humanoid, standing, std::span(clips).first(reads_hinges ? clips.size() : 0));
  body.leg_length = Bearing(humanoid, body.skeleton.rest_pose()).leg_length;
  for (const HumanoidSide& side : humanoid.sides) body.legs.push_back({AsBendingLimb(body, side.leg, kForwards)});
  FindGround(model, humanoid, standing, clips, body);

  for (const int side : {kLeft, kRight}) {
    Leg& leg = body.legs[side];
    const glm::dquat& flat = body.t_pose[leg.limb.end];
    const int toes = humanoid.sides[side].toes;
    leg.toes = toes;
    leg.ball = toes != kNoJoint ? body.skeleton.rest(toes) - body.skeleton.rest(leg.limb.end)
                                : glm::conjugate(flat) * kUsualBall * body.leg_length;
    leg.ball_height = leg.ankle_height + (flat * leg.ball).y;
  }
  if (model.is_motion_capture && !clips.empty()) {
    body.home = Across(kUpwards, body.Pelvis(clips.front()));
  } else if (standing.is_neutral) {
    body.home = Across(kUpwards, body.Pelvis(standing.pose));
  }
  return body;
}

void FindSoles(const Mesh& mesh, const Model& model, Body& body) {
  for (Leg& leg : body.legs) {
    const int foot = leg.limb.end;
    const int toes = leg.toes;
    std::vector<SolePoint> skin = SkinOfFoot(mesh, model, foot, toes, body);
    if (skin.empty()) continue;
    const auto flat = [&](const SolePoint& point) {
      return body.t_pose[foot] * (body.skeleton.rest(point.joint) + point.offset - body.skeleton.rest(foot));
    };
    for (SolePoint& point : skin) point.height = leg.ankle_height + flat(point).y;
    // These two are the first to touch the ground as the foot tilts by about 30 degrees either way.
    for (const double ahead : {-0.6, 0.6})
      leg.sole.push_back(
          std::ranges::min(skin, {}, [&](const SolePoint& point) { return flat(point).y - ahead * flat(point).z; }));
    if (leg.sole.back().joint == foot && std::ranges::count(skin, toes, &SolePoint::joint) == 0) {
      leg.ball = leg.sole.back().offset;
      leg.ball_height = leg.sole.back().height;
    }
  }
}

BendingLimb ArmOf(const Body& body, const Humanoid& humanoid, int side) {
  return AsBendingLimb(body, humanoid.sides[side].arm, -kForwards);
}

}  // namespace posecast
