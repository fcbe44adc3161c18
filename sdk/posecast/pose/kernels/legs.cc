#include "posecast/pose/kernels/legs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "posecast/pose/kernels/geometry.h"
#include "posecast/pose/kernels/limbs.h"

namespace posecast::internal {
namespace {

// The arguments of a kStride or a kLockFeet.
class LegArguments {
 public:
  explicit LegArguments(const Operation& operation) : count_(operation.index), first_(operation.arguments().data()) {}

  size_t count() const { return count_; }
  int hips() const { return first_->index; }
  // Returns the value of one of the three arguments that come before those of the legs.
  double setting(int number) const { return first_[number].value; }
  // Returns the four arguments of one leg.
  const Operation* operator[](size_t leg) const { return first_ + 3 + 4 * leg; }
  Limb limb(size_t leg) const { return {(*this)[leg][0].index, (*this)[leg][1].index, (*this)[leg][2].index}; }

 private:
  size_t count_;
  const Operation* first_;
};

// Where the end of a leg is to go, in model space.
struct FootGoal {
  glm::dvec3 position;
  glm::dquat rotation;
};

// Moves `joint` by `offset`, which is in model space.
void Shift(const PoseEditor& pose, int joint, const glm::dvec3& offset) {
  const glm::dmat3 space(pose.ModelMatrix(pose.parent(joint)));
  if (glm::determinant(space) == 0) return;
  pose.SetTranslation(joint, glm::dvec3(pose.Local(joint).translation) + glm::inverse(space) * offset, 1);
}

// Returns how far the top of a leg must come down for the leg to reach `goal`. A knee that is nearly straight moves
// very fast, so the leg stays a little short of its length, unless the pose already has it straighter.
double DropToReach(const PoseEditor& pose, const Limb& limb, const glm::dvec3& goal) {
  constexpr double kStraightest = 0.99;
  const glm::dvec3 top = pose.Position(limb.upper);
  const glm::dvec3 knee = pose.Position(limb.middle);
  const glm::dvec3 ankle = pose.Position(limb.end);
  const double reach =
      std::max(glm::distance(top, ankle), kStraightest * (glm::distance(top, knee) + glm::distance(knee, ankle)));
  const glm::dvec3 span = top - goal;
  return span.y - std::sqrt(std::max(reach * reach - span.x * span.x - span.z * span.z, 0.0));
}

// Lowers the hips as far as any leg needs, up to the operation's limit, and then bends each leg to its goal.
void MoveFeet(const PoseEditor& pose, const LegArguments& legs, std::span<const FootGoal> goals) {
  double drop = 0;
  for (size_t leg = 0; leg < legs.count(); ++leg)
    drop = std::max(drop, DropToReach(pose, legs.limb(leg), goals[leg].position));
  Shift(pose, legs.hips(), kUp * -std::min(drop, std::abs(legs.setting(0))));
  for (size_t leg = 0; leg < legs.count(); ++leg)
    MoveFoot(pose, legs.limb(leg), goals[leg].position, goals[leg].rotation);
}

}  // namespace

double HeadingOfFoot(const PoseEditor& pose, int joint) {
  const glm::dmat3 rest(pose.RestMatrix(joint));
  if (glm::determinant(rest) == 0) return 0;
  const glm::dvec3 side = glm::dmat3(pose.ModelMatrix(joint)) * (glm::inverse(rest) * kRight);
  return portable::Atan2(-side.z, side.x);
}

// Both changes are made about the character's origin, and not about the hips. The hips sway, and would take a planted
// foot with them.
void WarpStride(const PoseEditor& pose, const Operation& operation) {
  const LegArguments legs(operation);
  const glm::dquat turn = TurnAbout(kUp, legs.setting(1));
  const glm::dvec3 hips = pose.Position(legs.hips());
  Shift(pose, legs.hips(), turn * hips - hips);
  pose.TurnInModel(legs.hips(), turn);

  const glm::dvec3 along = TurnAbout(kUp, legs.setting(2)) * kForward;
  std::array<FootGoal, kMaxChain> goals;
  for (size_t leg = 0; leg < legs.count(); ++leg) {
    const int end = legs.limb(leg).end;
    const double ahead = glm::dot(pose.Position(legs[leg][3].index), along);
    goals[leg] = {pose.Position(end) + along * (ahead * (operation.value - 1)), pose.ModelRotation(end)};
  }
  MoveFeet(pose, legs, goals);
}

void LockFeet(const PoseEditor& pose, const Operation& operation) {
  const LegArguments legs(operation);
  const double widest_turn = std::abs(legs.setting(2));
  std::array<FootGoal, kMaxChain> goals;
  for (size_t leg = 0; leg < legs.count(); ++leg) {
    const Operation* given = legs[leg];
    const int end = legs.limb(leg).end;
    const glm::dvec3 contact = pose.Position(given[3].index);
    glm::dvec3 offset(given[0].value, 0, given[1].value);
    double angle = given[2].value;
    if (given[3].value != 0) {
      offset -= glm::dvec3(contact.x, 0, contact.z);
      angle = portable::Wrap(angle - HeadingOfFoot(pose, end));
    }
    const glm::dquat turn = TurnAbout(kUp, std::clamp(angle, -widest_turn, widest_turn) * operation.value);
    goals[leg] = {contact + AtMost(std::abs(legs.setting(1)), offset) * double{operation.value} +
                      turn * (pose.Position(end) - contact),
                  turn * pose.ModelRotation(end)};
  }
  MoveFeet(pose, legs, goals);
}

}  // namespace posecast::internal
