#include "posecast/import/retarget/standing.h"

#include <algorithm>
#include <optional>

namespace posecast {
namespace {

// Returns the rotation that takes the axes `left` and `up` to +X and +Y.
glm::dmat3 AxesFrom(const glm::dvec3& left, const glm::dvec3& up) {
  return glm::transpose(glm::dmat3(left, up, glm::cross(left, up)));
}

// Returns the axis at right angles to `up` that is nearest to `left`. It is the usual one, unless `left` is over 60
// degrees from that, because a fighting stance turns the body a long way.
glm::dvec3 LeftAxis(const glm::dvec3& left, const glm::dvec3& up) {
  const glm::dvec3 usual = up.x == 0 ? kLeftwards : kForwards;
  const glm::dvec3 level = DirectionOf(Across(up, left));
  return glm::dot(level, usual) >= 0.5 || glm::length(level) == 0 ? usual : NearestAxis(level);
}

RigidPose Turned(const glm::dquat& turn, RigidPose pose) {
  for (RigidJoint& joint : pose) joint = {turn * joint.position, turn * joint.turn};
  return pose;
}

// Returns the pose turned to stand along +Y and face +Z, if it is stretched out and alike on both sides.
std::optional<RigidPose> AsNeutralPose(const Humanoid& humanoid, const RigidPose& pose) {
  const Bearing bearing(humanoid, pose);
  const glm::dvec3 up = NearestAxis(bearing.up);
  if (!bearing.is_stretched_out() || glm::dot(up, bearing.up) < 0.9) return std::nullopt;
  const auto& [left, right] = humanoid.sides;
  const glm::dvec3 across = DirectionOf(Across(up, bearing.left));
  for (const auto& [ours, theirs] : {std::pair(left.arm, right.arm), {left.leg, right.leg}}) {
    for (const int HumanoidLimb::* joint : {&HumanoidLimb::upper, &HumanoidLimb::middle, &HumanoidLimb::end}) {
      const glm::dvec3 gap = pose[ours.*joint].position - pose[theirs.*joint].position;
      if (glm::length(Across(across, gap)) > 0.04 * bearing.leg_length) return std::nullopt;
    }
  }
  return glm::length(across) > 0 ? std::optional(Turned(RotationOf(AxesFrom(across, up)), pose)) : std::nullopt;
}

// Returns the pose that the mesh was bound in, at the size of the rest pose. A joint without a binding keeps its rest
// pose relative to its parent. Returns nothing unless the limbs are all bound.
std::optional<RigidPose> BindPose(const RigidSkeleton& skeleton, const Humanoid& humanoid,
                                  std::span<const Binding> bindings) {
  std::vector<const Binding*> binding_of(skeleton.size());
  for (const Binding& binding : bindings) {
    if (binding.joint != kNoJoint && binding_of[binding.joint] == nullptr &&
        std::isnormal(glm::determinant(binding.inverse_bind)))
      binding_of[binding.joint] = &binding;
  }
  for (const HumanoidSide& side : humanoid.sides) {
    for (const auto [upper, middle, end] : {side.arm, side.leg}) {
      if (!binding_of[upper] || !binding_of[middle] || !binding_of[end]) return std::nullopt;
    }
  }
  const auto bound = [&](int joint) { return glm::inverse(glm::dmat4(binding_of[joint]->inverse_bind)); };
  const HumanoidLimb& leg = humanoid.sides[kLeft].leg;
  const double scale = glm::distance(skeleton.rest(leg.upper), skeleton.rest(leg.middle)) /
                       glm::distance(bound(leg.upper)[3], bound(leg.middle)[3]);
  if (!std::isnormal(scale)) return std::nullopt;

  const std::vector<glm::mat4> rest = RestMatrices(skeleton.skeleton());
  RigidPose pose = skeleton.rest_pose();
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (binding_of[joint] != nullptr) {
      const glm::dmat4 matrix = bound(joint);
      pose[joint] = {glm::dvec3(matrix[3]) * scale,
                     RotationOf(glm::dmat3(matrix)) * glm::conjugate(RotationOf(glm::dmat3(rest[joint])))};
    } else if (const int parent = skeleton.skeleton()[joint].parent; parent != kNoJoint) {
      pose[joint] = skeleton.CarriedBy(joint, parent, pose[parent]);
    }
  }
  return pose;
}

// Returns the mean of the quarter of `poses` that stand the straightest, each turned to face +Z.
RigidPose MeanOfStraightest(const Humanoid& humanoid, std::vector<const RigidPose*> poses) {
  std::ranges::stable_sort(poses, std::greater(), [&](const RigidPose* pose) {
    const Bearing bearing(humanoid, *pose);
    return bearing.straightness + bearing.up.y;
  });
  poses.resize(1 + poses.size() / 4);
  RigidPose mean(poses.front()->size(), {.turn = {0, 0, 0, 0}});
  for (const RigidPose* pose : poses) {
    const Bearing bearing(humanoid, *pose);
    const glm::dquat raised = bearing.is_upright() ? kNoTurn : RotationBetween(bearing.up, kUpwards);
    const RigidPose facing = Turned(RotationAround(kUpwards, raised * bearing.left, kLeftwards) * raised, *pose);
    for (size_t joint = 0; joint < mean.size(); ++joint) {
      mean[joint].position += facing[joint].position / static_cast<double>(poses.size());
      mean[joint].turn += glm::dot(mean[joint].turn, facing[joint].turn) < 0 ? -facing[joint].turn : facing[joint].turn;
    }
  }
  for (RigidJoint& joint : mean) joint.turn = glm::normalize(joint.turn);
  return mean;
}

}  // namespace

Bearing::Bearing(const Humanoid& humanoid, const RigidPose& pose) {
  const auto at = [&](int joint) { return pose[joint].position; };
  const auto& [left_side, right_side] = humanoid.sides;
  const glm::dvec3 trunk = DirectionOf(at(humanoid.head) - (at(left_side.leg.upper) + at(right_side.leg.upper)) / 2.0);
  up = DirectionOf(at(humanoid.head) - (at(left_side.leg.end) + at(right_side.leg.end)) / 2.0);
  left = DirectionOf(DirectionOf(at(left_side.leg.upper) - at(right_side.leg.upper)) +
                     DirectionOf(at(left_side.arm.upper) - at(right_side.arm.upper)));
  for (const auto [thigh, shin, foot] : {left_side.leg, right_side.leg}) {
    const double length = glm::distance(at(thigh), at(shin)) + glm::distance(at(shin), at(foot));
    leg_length += length / 2;
    straightness = std::min(straightness, length > 0 ? glm::dot(at(thigh) - at(foot), trunk) / length : 0);
  }
}

bool RestsOnAllFours(const Humanoid& humanoid, const RigidPose& rest) {
  const auto along = [&](const HumanoidLimb& limb) { return rest[limb.end].position - rest[limb.upper].position; };
  const Bearing bearing(humanoid, rest);
  return std::ranges::all_of(humanoid.sides, [&](const HumanoidSide& side) {
    const glm::dvec3 down = NearestAxis(along(side.leg));
    const glm::dvec3 trunk = DirectionOf(rest[side.arm.upper].position - rest[side.leg.upper].position);
    return std::abs(glm::dot(trunk, down)) < 0.5 && glm::dot(DirectionOf(along(side.arm)), down) > 0.7 &&
           std::abs(glm::dot(rest[side.arm.end].position - rest[side.leg.end].position, down)) <
               0.4 * bearing.leg_length;
  });
}

bool HasSidesReversed(const NamedSkeleton& skeleton, const Humanoid& humanoid, const RigidPose& rest) {
  const Bearing bearing(humanoid, rest);
  return bearing.is_stretched_out() && std::ranges::all_of(humanoid.sides, [&](const HumanoidSide& side) {
           return side.toes != kNoJoint && !skeleton.names[side.toes].Contains({"heel"}) &&
                  glm::dot(rest[side.toes].position - rest[side.leg.end].position,
                           glm::cross(bearing.left, bearing.up)) < -0.05 * bearing.leg_length;
         });
}

glm::dmat3 FindStandardAxes(const Humanoid& humanoid, const RigidPose& rest, std::span<const RigidPose> clips,
                            bool is_capture) {
  const Bearing at_rest(humanoid, rest);
  glm::dvec3 up_in_clips(0.0);
  for (const RigidPose& pose : clips) up_in_clips += Bearing(humanoid, pose).up;
  up_in_clips = DirectionOf(up_in_clips);

  // A clip may lie down throughout, so another axis is up only if the rest pose does not stand along +Y either.
  const bool rests_standing = at_rest.straightness > 0.3;
  glm::dvec3 up = kUpwards;
  if (up_in_clips.y < 0.25 && !(rests_standing && at_rest.is_upright()))
    up = NearestAxis(rests_standing || clips.empty() ? at_rest.up : up_in_clips);

  if (clips.empty() || (!is_capture && rests_standing && glm::dot(at_rest.up, up) > 0.7))
    return AxesFrom(LeftAxis(at_rest.left, up), up);
  // Some converters put a frame of the rest pose before the capture, so more than the first frame counts.
  glm::dvec3 left(0.0);
  for (const RigidPose& pose : clips.first(1 + clips.size() / 16)) left += Bearing(humanoid, pose).left;
  return AxesFrom(LeftAxis(left, up), up);
}

StandingPose FindStandingPose(const RigidSkeleton& skeleton, const Humanoid& humanoid,
                              std::span<const Binding> bindings, std::span<const RigidPose> clips) {
  if (std::optional<RigidPose> rest = AsNeutralPose(humanoid, skeleton.rest_pose())) return {*std::move(rest), true};
  if (const std::optional<RigidPose> bound = BindPose(skeleton, humanoid, bindings)) {
    if (std::optional<RigidPose> neutral = AsNeutralPose(humanoid, *bound)) return {*std::move(neutral), true};
  }
  std::vector<const RigidPose*> poses = {&skeleton.rest_pose()};
  for (const RigidPose& pose : clips) poses.push_back(&pose);
  return {MeanOfStraightest(humanoid, std::move(poses)), false};
}

}  // namespace posecast
