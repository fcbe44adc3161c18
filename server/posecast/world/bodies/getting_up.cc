#include "posecast/world/bodies/getting_up.h"

#include <cmath>

namespace posecast::world_internal {
namespace {

constexpr glm::dvec3 kUpAxis{0, 1, 0};

std::vector<glm::mat4> InModelSpace(const Skeleton& skeleton, std::span<const Transform> pose) {
  std::vector<glm::mat4> model(pose.size());
  ToModelSpace(skeleton, pose, model);
  return model;
}

// Returns the axes that the root body has in the world, if they are the character's own in the rest pose.
glm::dmat3 AxesOfRootBody(const Rig& rig, const PlacedPose& posed) {
  const Skeleton& skeleton = rig.skeleton();
  glm::dquat now(1, 0, 0, 0);
  glm::dquat at_rest(1, 0, 0, 0);
  for (int joint = rig.ragdoll.front().shape.joint; joint != kNoJoint; joint = skeleton[joint].parent) {
    now = glm::dquat(posed.pose[joint].rotation) * now;
    at_rest = glm::dquat(skeleton[joint].rest.rotation) * at_rest;
  }
  return glm::mat3_cast(posed.placement.rotation * now * glm::conjugate(at_rest));
}

}  // namespace

bool LiesFaceUp(const Rig& rig, const PlacedPose& ragdoll) { return AxesOfRootBody(rig, ragdoll)[2].y > 0; }

// This is a least-squares fit of the bodies' joints over the ground, by their masses. An animated pose that stands
// upright fits any way round. So a little weight goes to the way that a person would face after rising: towards the
// feet from the back, and towards the head from the front.
Placement AlignWithRagdoll(const Rig& rig, const PlacedPose& ragdoll, std::span<const Transform> animated) {
  const std::vector<glm::mat4> lying = InModelSpace(rig.skeleton(), ragdoll.pose);
  const std::vector<glm::mat4> rising = InModelSpace(rig.skeleton(), animated);
  const auto in_world = [&](int joint) { return ragdoll.placement.rotation * glm::dvec3(lying[joint][3]); };
  double mass = 0;
  glm::dvec3 lying_centre(0.0);
  glm::dvec3 rising_centre(0.0);
  for (const RagdollBody& body : rig.ragdoll) {
    mass += body.mass;
    lying_centre += (in_world(body.shape.joint) - lying_centre) * (body.mass / mass);
    rising_centre += (glm::dvec3(rising[body.shape.joint][3]) - rising_centre) * (body.mass / mass);
  }

  glm::dvec2 turn(0.0);  // The cosine and the sine of the yaw, times some length.
  double height = 0;     // The weighted sum of the squares of the animated pose's heights about its centre.
  for (const RagdollBody& body : rig.ragdoll) {
    const glm::dvec3 to = in_world(body.shape.joint) - lying_centre;
    const glm::dvec3 from = glm::dvec3(rising[body.shape.joint][3]) - rising_centre;
    turn += glm::dvec2(from.x * to.x + from.z * to.z, from.z * to.x - from.x * to.z) * double{body.mass};
    height += from.y * from.y * body.mass;
  }
  const glm::dmat3 axes = AxesOfRootBody(rig, ragdoll);
  const glm::dvec3 after_rising = axes[2] + axes[1] * (axes[2].y > 0 ? -1.0 : 1.0) * (1 - std::abs(axes[1].y));
  turn += glm::dvec2(after_rising.z, after_rising.x) * height;

  const glm::dquat rotation = glm::angleAxis(std::atan2(turn.y, turn.x), kUpAxis);
  const glm::dvec3 shift = lying_centre - rotation * rising_centre;
  return {ragdoll.placement.position + glm::dvec3(shift.x, 0, shift.z), rotation};
}

std::vector<Transform> RagdollPoseAt(const Placement& placement, const Rig& rig, const PlacedPose& ragdoll,
                                     std::span<const Transform> animated) {
  const Skeleton& skeleton = rig.skeleton();
  const std::vector<glm::mat4> rest = InModelSpace(skeleton, skeleton.rest_pose());
  const int root_body = rig.ragdoll.front().shape.joint;
  const auto marks_ground = [&](int joint) {
    return joint == kNoJoint ||
           (skeleton.IsAbove(joint, root_body) && std::abs(rest[joint][3].y) <= 0.1f * std::abs(rest[root_body][3].y));
  };
  const std::vector<glm::mat4> lying = InModelSpace(skeleton, ragdoll.pose);
  const std::vector<glm::mat4> rising = InModelSpace(skeleton, animated);
  const glm::mat4 change(glm::inverse(ToMatrix(placement)) * ToMatrix(ragdoll.placement));
  std::vector<Transform> pose = ragdoll.pose;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    if (!marks_ground(parent)) continue;
    const glm::mat4 above = parent != kNoJoint ? rising[parent] : glm::mat4(1);
    if (marks_ground(joint)) {
      pose[joint] = animated[joint];
    } else if (glm::determinant(above) != 0) {
      const glm::mat4 local = glm::inverse(above) * change * lying[joint];
      pose[joint].translation = local[3];
      if (const glm::vec3 scale = pose[joint].scale; scale.x * scale.y * scale.z != 0)
        pose[joint].rotation = Decompose(local * ToMatrix(Transform{.scale = 1.0f / scale})).rotation;
    }
  }
  return pose;
}

}  // namespace posecast::world_internal
