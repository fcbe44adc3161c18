#include "posecast/import/retarget/joined_hands.h"

#include <array>

#include "posecast/import/retarget/humanoid_body.h"
#include "posecast/import/retarget/limb_ik.h"

namespace posecast {
namespace {

// Wrists that are nearer than the first of these, in arm lengths, are kept together. The hold fades out by the second.
constexpr double kTogether = 0.5;
constexpr double kApart = 0.9;

}  // namespace

void JoinHands(const Body& source, const RigidPose& source_pose, const Body& target, RigidPose& pose) {
  if (!source.humanoid || !target.humanoid) return;
  const std::array from = {ArmOf(source, *source.humanoid, kLeft), ArmOf(source, *source.humanoid, kRight)};
  const std::array arms = {ArmOf(target, *target.humanoid, kLeft), ArmOf(target, *target.humanoid, kRight)};
  const double source_reach = ReachOf(from[kLeft], source.skeleton.rest_pose());
  const glm::dvec3 source_gap = source_pose[from[kLeft].end].position - source_pose[from[kRight].end].position;
  const double hold = 1 - glm::smoothstep(kTogether, kApart, glm::length(source_gap) / source_reach);
  if (hold <= 0) return;

  const glm::dvec3 gap = source_gap * (ReachOf(arms[kLeft], target.skeleton.rest_pose()) / source_reach);
  const std::array offsets = {gap / 2.0, -gap / 2.0};
  // The point between the hands is drawn in until both arms reach it.
  glm::dvec3 middle = (pose[arms[kLeft].end].position + pose[arms[kRight].end].position) / 2.0;
  for (int pass = 0; pass < 16; ++pass) {
    const int side = pass % 2;
    const glm::dvec3 stretch = middle + offsets[side] - pose[arms[side].upper.front()].position;
    middle -= DirectionOf(stretch) * std::max(glm::length(stretch) - ReachOf(arms[side], pose), 0.0);
  }
  for (const int side : {kLeft, kRight})
    BendLimb(arms[side], glm::mix(pose[arms[side].end].position, middle + offsets[side], hold), pose);
}

}  // namespace posecast
