#include "posecast/pose/kernels/gaze.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "posecast/pose/kernels/geometry.h"
#include "posecast/pose/kernels/limbs.h"

namespace posecast::internal {
namespace {

using std::numbers::pi;

// Returns the direction's yaw and pitch, in radians.
glm::dvec2 YawAndPitch(const glm::dvec3& direction) {
  return {portable::Atan2(direction.x, direction.z),
          portable::Atan2(direction.y, glm::length(glm::dvec2(direction.x, direction.z)))};
}

// Returns the yaw and pitch that take a gaze from the angles `start` to `direction`, the short way round.
glm::dvec2 TurnTowards(const glm::dvec3& direction, const glm::dvec2& start) {
  const glm::dvec2 turn = YawAndPitch(direction) - start;
  return {portable::Wrap(turn.x), turn.y};
}

// Returns a factor that is 1 until `angle` comes within `zone` of `limit` on either side of 0, and then falls to 0.
double ShareBefore(double limit, double zone, double angle) { return std::min((limit - std::abs(angle)) / zone, 1.0); }

// Returns a factor from 0 to 1 for an operation's weight. Joint `eye` looks along its own `axis`, and `pitch` is the
// pitch of that gaze before the operation, in radians. Yaw flips by half a turn as the gaze passes through vertical, as
// in a forward roll, so the factor falls to 0 over the last 20 degrees. It stays 1 for a joint whose gaze is that steep
// even in the rest pose, as a turret's may be.
double WeightAtPitch(const PoseEditor& pose, int eye, const glm::dvec3& axis, double pitch) {
  const auto share_at = [](double angle) { return ShareBefore(pi / 2, glm::radians(20.0), angle); };
  if (share_at(pitch) == 1) return 1;
  return share_at(YawAndPitch(glm::dmat3(pose.RestMatrix(eye)) * axis).y) < 1 ? 1 : share_at(pitch);
}

// Turns `joint` by the yaw and pitch in `turn`, for a gaze whose yaw is `yaw` so far. Turning by yaw and pitch, and not
// the shortest way, keeps a head or a gun upright.
void TurnUpright(const PoseEditor& pose, int joint, double yaw, const glm::dvec2& turn) {
  pose.TurnInModel(joint, TurnAbout(kUp, turn.x) * TurnAbout(TurnAbout(kUp, yaw) * kRight, -turn.y));
}

// Finds and applies the turn of a chain that puts a target in a muzzle's line of fire.
class Aimer {
 public:
  Aimer(const PoseEditor& pose, const Operation& operation)
      : pose_(pose),
        chain_(&operation - operation.index, operation.index),
        arguments_(operation.arguments().data()),
        target_(pose.Point(arguments_)),
        widest_(arguments_[9].value, arguments_[10].value),
        start_(YawAndPitch(direction())) {
    for (size_t i = 0; i < chain_.size(); ++i) unturned_[i] = pose.Local(chain_[i].index).rotation;
  }

  int gun() const { return arguments_[3].index; }

  void Run(double weight) const {
    constexpr int kMaxRounds = 8;
    constexpr double kCloseEnough = glm::radians(0.01);
    weight *= WeightAtPitch(pose_, gun(), VectorOf(arguments_ + 6), start_.y);
    const glm::dvec2 rough = TurnTowards(target_ - pose_.Position(chain_.back().index), start_);
    glm::dvec2 turn = glm::clamp(rough, -widest_, widest_);
    for (int round = 0; round < kMaxRounds; ++round) {
      Apply(turn);
      const glm::dvec2 better = glm::clamp(turn + Correction(start_ + turn), -widest_, widest_);
      if (glm::distance(std::exchange(turn, better), better) < kCloseEnough) break;
    }
    // The yaw changes sign as a target passes behind the character or over it, so it eases to 0 near both.
    turn.x *=
        ShareBefore(pi, pi - kWidestAimYaw, rough.x) * ShareBefore(pi / 2, glm::radians(10.0), start_.y + rough.y);
    Apply(turn * weight);
  }

 private:
  // Returns the direction of fire, in model space.
  glm::dvec3 direction() const { return pose_.ModelMatrix(gun()) * glm::dvec4(VectorOf(arguments_ + 6), 0); }

  // Turns the chain by `turn` in all, from the pose that it had at first.
  void Apply(const glm::dvec2& turn) const {
    for (size_t i = 0; i < chain_.size(); ++i) pose_.SetRotation(chain_[i].index, unturned_[i]);
    glm::dvec2 turned(0.0);
    for (const Operation& link : chain_) {
      const glm::dvec2 part = (turn - turned) * double{link.value};
      TurnUpright(pose_, link.index, start_.x + turned.x, part);
      turned += part;
    }
  }

  // Returns the further yaw and pitch that would hit the target, if the gun turned about the chain's last joint. `now`
  // has the angles of the line of fire. A target that is nearer than the muzzle counts as just beyond it.
  glm::dvec2 Correction(const glm::dvec2& now) const {
    const glm::dvec3 pivot = pose_.Position(chain_.back().index);
    const glm::dvec3 muzzle = pose_.Point(arguments_ + 3) - pivot;
    const glm::dvec3 target = target_ - pivot;
    if (glm::length(direction()) == 0 || glm::length(target) == 0) return glm::dvec2(0.0);
    const glm::dvec3 along = glm::normalize(direction());
    const double range = std::max(glm::length(target), 1.1 * glm::length(muzzle));
    const glm::dvec3 aside = muzzle - along * glm::dot(muzzle, along);
    const glm::dvec3 point_at_range = aside + along * std::sqrt(range * range - glm::dot(aside, aside));
    return TurnTowards(TurnBetween(point_at_range, target) * along, now);
  }

  const PoseEditor& pose_;
  std::span<const Operation> chain_;
  const Operation* arguments_;
  glm::dvec3 target_;
  glm::dvec2 widest_;                          // The limits on the turn's yaw and pitch, in radians.
  glm::dvec2 start_;                           // The yaw and pitch of the line of fire before the turn.
  std::array<glm::quat, kMaxChain> unturned_;  // The local rotations of the chain's joints before the turn.
};

}  // namespace

void LookAt(const PoseEditor& pose, const Operation& operation) {
  const std::span chain(&operation - operation.index, operation.index);
  const Operation* arguments = operation.arguments().data();
  const int eye = chain.back().index;
  const glm::dvec3 target = pose.Point(arguments);
  const glm::dvec2 widest(arguments[6].value, arguments[7].value);
  const glm::dvec2 start = YawAndPitch(pose.ModelMatrix(eye) * glm::dvec4(VectorOf(arguments + 3), 0));

  const double weight = operation.value * WeightAtPitch(pose, eye, VectorOf(arguments + 3), start.y);
  // The yaw changes sign as a target passes behind the character. That shows unless one joint makes the whole turn, as
  // a turret's does. So in every other case the yaw eases to 0 within 30 degrees of straight behind.
  const bool is_turret = widest.x >= pi - 1e-4 && chain.size() == 1 && operation.value >= 1;
  glm::dvec2 turned(0.0);
  for (const Operation& link : chain) {
    // The joints above have moved the eye, so the way to the target is found again.
    const glm::dvec2 wanted = TurnTowards(target - pose.Position(eye), start);
    const glm::dvec2 share(is_turret ? 1 : ShareBefore(pi, pi / 6, wanted.x), 1);
    const glm::dvec2 turn = (glm::clamp(wanted, -widest, widest) * share * weight - turned) * double{link.value};
    TurnUpright(pose, link.index, start.x + turned.x, turn);
    turned += turn;
  }
}

void Aim(const PoseEditor& pose, const Operation& operation) {
  const Operation* arm = &operation.arguments()[6];
  const Aimer aimer(pose, operation);
  if (arm[2].index == Operation::kNone) return aimer.Run(operation.value);

  const Limb limb{arm[0].index, arm[1].index, arm[2].index};
  const glm::dmat4 gun = pose.ModelMatrix(aimer.gun());
  if (glm::determinant(gun) == 0) return;
  const glm::dvec4 grip = glm::inverse(gun) * glm::dvec4(pose.Position(limb.end), 1);
  const glm::dquat grasp = glm::conjugate(pose.ModelRotation(aimer.gun())) * pose.ModelRotation(limb.end);
  aimer.Run(operation.value);
  SolveTwoBoneIk(pose, limb, pose.ModelMatrix(aimer.gun()) * grip, 1);
  pose.SetModelRotation(limb.end, pose.ModelRotation(aimer.gun()) * grasp);
}

}  // namespace posecast::internal
