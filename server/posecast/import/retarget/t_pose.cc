#include "posecast/import/retarget/t_pose.h"

#include <algorithm>

namespace posecast {
namespace {

// Starts from a standing pose, and turns one part of the body after another into place. Whatever hangs from a part
// turns with it.
class Straightener {
 public:
  Straightener(const RigidSkeleton& skeleton, const Humanoid& humanoid, const StandingPose& standing,
               std::span<const RigidPose> clips)
      : skeleton_(skeleton), humanoid_(humanoid), standing_(standing), clips_(clips), fixes_(skeleton.size()) {}

  std::vector<glm::dquat> Run() {
    StraightenTrunk();
    for (const int side : {kLeft, kRight}) {
      StraightenArm(humanoid_.sides[side], side == kLeft ? kLeftwards : -kLeftwards);
      StraightenLeg(humanoid_.sides[side]);
    }
    std::vector<glm::dquat> turns;
    for (int joint = 0; joint < skeleton_.size(); ++joint) {
      const int parent = skeleton_.skeleton()[joint].parent;
      if (!fixes_[joint] && parent != kNoJoint) fixes_[joint] = fixes_[parent];
      turns.push_back(glm::normalize(TurnOf(joint, fixes_[joint].value_or(kNoTurn))));
    }
    return turns;
  }

 private:
  // Returns the joint's turn from its rest pose, once `fix` has been applied to the standing pose.
  glm::dquat TurnOf(int joint, const glm::dquat& fix) const { return fix * standing_.pose[joint].turn; }

  // Returns the vector from `joint` to `next` in the standing pose.
  glm::dvec3 Bone(int joint, int next) const {
    if (standing_.is_neutral) return standing_.pose[next].position - standing_.pose[joint].position;
    // The mean of many poses has positions that do not quite agree with its turns.
    return standing_.pose[joint].turn * (skeleton_.rest(next) - skeleton_.rest(joint));
  }

  // Returns `fix`, followed by the smallest turn that points the bone from `joint` to `next` along `direction`.
  glm::dquat Aimed(const glm::dquat& fix, int joint, int next, const glm::dvec3& direction) const {
    return RotationBetween(fix * Bone(joint, next), direction) * fix;
  }

  // A neutral pose is left as the artist made it, so that a hunched character stays hunched. A pose from animation is
  // stood up if it leans.
  void StraightenTrunk() {
    if (standing_.is_neutral) return;
    std::vector<int> trunk = {humanoid_.hips};
    for (const std::vector<int>& part : {humanoid_.spine, humanoid_.neck})
      trunk.insert(trunk.end(), part.begin(), part.end());
    const glm::dvec3 rise = standing_.pose[humanoid_.head].position - standing_.pose[humanoid_.hips].position;
    if (DirectionOf(rise).y > 0.97) return;
    for (const int joint : trunk) fixes_[joint] = RotationBetween(rise, kUpwards);
    // People keep their heads level as they lean.
    fixes_[humanoid_.head] = kNoTurn;
  }

  // Returns the roll about `along` that makes the limb bend towards `wanted`. The clips say which way it bends now, or
  // else the standing pose does. Returns no turn if neither bends it clearly.
  glm::dquat RollOfHinge(const HumanoidLimb& limb, const glm::dquat& fix, const glm::dvec3& along,
                         const glm::dvec3& wanted) const {
    const auto bend_in = [&](const RigidPose& pose) {
      const glm::dquat into_t_pose = TurnOf(limb.upper, fix) * glm::conjugate(pose[limb.upper].turn);
      return Across(along, into_t_pose * DirectionOf(pose[limb.end].position - pose[limb.middle].position));
    };
    glm::dvec3 bend(0.0);
    for (const RigidPose& pose : clips_) bend += bend_in(pose) / static_cast<double>(clips_.size());
    if (glm::length(bend) < kClearBend) bend = bend_in(standing_.pose);
    // An elbow or a knee that bends the other way is a bird's, or is locked, and shows no roll.
    return glm::length(bend) < kClearBend || glm::dot(DirectionOf(bend), wanted) < -0.7
               ? kNoTurn
               : RotationAround(along, bend, wanted);
  }

  void StraightenArm(const HumanoidSide& side, const glm::dvec3& outwards) {
    const auto [upper, forearm, hand] = side.arm;
    const glm::dquat chest = fixes_[humanoid_.chest()].value_or(kNoTurn);
    const glm::dquat raised = Aimed(chest, upper, forearm, outwards);
    // People lift a collar bone by about a sixth of the angle by which they raise its arm.
    if (side.collar != kNoJoint) fixes_[side.collar] = PortableSlerp(chest, raised, 1.0 / 6);
    const glm::dquat straightened = Aimed(raised, forearm, hand, outwards);
    const glm::dquat roll = RollOfHinge(side.arm, raised, outwards, kForwards);
    fixes_[upper] = roll * raised;
    fixes_[forearm] = roll * straightened;

    // Without fingers to go by, the palm is taken to face down, or a quarter turn from that if the arm was rolled so.
    const glm::dquat coarse_roll = RotationAround(outwards, kForwards, NearestAxis(roll * kForwards));
    const glm::dquat hand_fix = StraightenedHand(side, coarse_roll * straightened, outwards);
    fixes_[hand] = hand_fix;
    for (int finger = 0; finger < HumanoidSide::kFingers; ++finger) {
      const std::vector<int>& joints = side.fingers[finger];
      const glm::dvec3 direction = finger == HumanoidSide::kThumb ? outwards + glm::dvec3(0, -0.4, 0.8) : outwards;
      glm::dquat fix = hand_fix;
      for (size_t i = 0; i < joints.size(); ++i) {
        if (i + 1 < joints.size()) fix = Aimed(fix, joints[i], joints[i + 1], direction);
        fixes_[joints[i]] = fix;
      }
    }
  }

  // Returns `fix`, corrected so that the knuckles lie outwards from the wrist, and level with the thumb's side ahead.
  glm::dquat StraightenedHand(const HumanoidSide& side, glm::dquat fix, const glm::dvec3& outwards) const {
    std::vector<glm::dvec3> knuckles;
    glm::dvec3 middle(0.0);
    for (const std::vector<int>& finger : std::span(side.fingers).subspan(1)) {
      if (!finger.empty()) middle += knuckles.emplace_back(Bone(side.arm.end, finger.front()));
    }
    fix = RotationBetween(fix * middle, outwards) * fix;
    if (knuckles.size() >= 2)
      return RotationAround(outwards, fix * (knuckles.front() - knuckles.back()), kForwards) * fix;
    const std::vector<int>& thumb = side.fingers[HumanoidSide::kThumb];
    if (thumb.empty()) return fix;
    // A thumb points forwards and somewhat down, so it only tells which quarter turn is right.
    const glm::dvec3 thumb_side = Across(outwards, fix * Bone(side.arm.end, thumb.back()));
    return RotationAround(outwards, NearestAxis(RotationBetween({0, -0.4, 0.8}, kForwards) * thumb_side), kForwards) *
           fix;
  }

  void StraightenLeg(const HumanoidSide& side) {
    const auto [thigh, shin, foot] = side.leg;
    const glm::dquat lowered = Aimed(kNoTurn, thigh, shin, -kUpwards);
    const glm::dquat roll = RollOfHinge(side.leg, lowered, -kUpwards, -kForwards);
    fixes_[thigh] = roll * lowered;
    fixes_[shin] = roll * Aimed(lowered, shin, foot, -kUpwards);
    // A foot stands flat however far the legs are spread.
    const glm::dvec3 toes = side.toes == kNoJoint ? glm::dvec3(0.0) : DirectionOf(Bone(foot, side.toes));
    fixes_[foot] = toes.z > 0.3 ? RotationAround(kUpwards, toes, kForwards) : kNoTurn;
  }

  static constexpr double kClearBend = 0.25;  // The sine of about 15 degrees.

  const RigidSkeleton& skeleton_;
  const Humanoid& humanoid_;
  const StandingPose& standing_;
  std::span<const RigidPose> clips_;
  // For each joint, the turn from the standing pose to the T-pose. A joint without one has its parent's.
  std::vector<std::optional<glm::dquat>> fixes_;
};

}  // namespace

std::vector<glm::dquat> FindTPose(const RigidSkeleton& skeleton, const Humanoid& humanoid, const StandingPose& standing,
                                  std::span<const RigidPose> clips) {
  return Straightener(skeleton, humanoid, standing, clips).Run();
}

}  // namespace posecast
