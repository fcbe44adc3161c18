#include "posecast/pose/kernels/limbs.h"

#include <algorithm>
#include <cmath>

#include "posecast/pose/kernels/geometry.h"

namespace posecast::internal {
namespace {

// A vector shorter than this fraction of a limb's length is treated as zero.
constexpr double kNegligible = 1e-6;
// IK leaves a limb bent a little, so that it still has a bend direction for a pole to rotate. This is the cosine of the
// least bend, which is half a milliradian.
constexpr double kStraightestCosine = 0.999999875;

// The sine of 20 degrees. A limb that is bent by less may be hyperextended, so its bend direction is unreliable.
constexpr double kClearBend = 0.342;

// Returns the part of `vector` that is perpendicular to `unit`.
glm::dvec3 PerpendicularPart(const glm::dvec3& vector, const glm::dvec3& unit) {
  return vector - unit * glm::dot(vector, unit);
}

// Returns the unit direction in which a leg's knee points, in model space. In the rest pose it is +Z, unless the leg is
// clearly bent another way, as a bird's is. In other poses it rotates with the thigh.
glm::dvec3 KneeFront(const PoseEditor& pose, const Limb& limb) {
  const glm::dmat4 thigh = pose.RestMatrix(limb.upper);
  const glm::dvec3 knee = pose.RestMatrix(limb.middle)[3];
  const glm::dvec3 shin = glm::dvec3(pose.RestMatrix(limb.end)[3]) - knee;
  if (glm::determinant(thigh) == 0 || knee == glm::dvec3(thigh[3])) return {0, 0, 1};
  const glm::dvec3 aside = PerpendicularPart(shin, glm::normalize(knee - glm::dvec3(thigh[3])));
  const glm::dvec3 front = glm::length(aside) > kClearBend * glm::length(shin) ? -aside : glm::dvec3(0, 0, 1);
  const glm::dvec3 turned = glm::dmat3(pose.ModelMatrix(limb.upper)) * (glm::inverse(glm::dmat3(thigh)) * front);
  return glm::length(turned) > 0 ? glm::normalize(turned) : turned;
}

}  // namespace

void SolveTwoBoneIk(const PoseEditor& pose, const Limb& limb, const glm::dvec3& point, float weight,
                    const glm::dvec3& front) {
  const auto [upper, middle, end] = limb;

  // Everything is worked out in the space of the upper joint's parent, from the upper joint.
  const glm::dmat4 space = pose.ModelMatrix(pose.parent(upper));
  const glm::dmat4 upper_matrix = ToMatrix(pose.Local(upper));
  const glm::dmat4 above_middle = upper_matrix * pose.MatrixBelow(upper, pose.parent(middle));
  const glm::dmat4 middle_matrix = above_middle * glm::dmat4(ToMatrix(pose.Local(middle)));
  if (glm::determinant(space * middle_matrix) == 0) return;
  const glm::dvec3 target = glm::inverse(space) * glm::dvec4(point, 1) - upper_matrix[3];
  const glm::dvec3 first = middle_matrix[3] - upper_matrix[3];
  const glm::dvec3 second = middle_matrix * glm::dvec4(glm::dvec3(pose.MatrixBelow(middle, end)[3]), 0);
  const double first_length = glm::length(first);
  const double second_length = glm::length(second);
  const double tiny = kNegligible * (first_length + second_length);
  if (std::min({first_length, second_length, glm::length(target)}) <= tiny) return;

  // The middle joint keeps its hinge, and opens until the chain spans the distance as nearly as it can.
  const glm::dvec3 along = first / first_length;
  glm::dvec3 aside = PerpendicularPart(second, along);
  // The straighter the limb, the more `front` counts, so the side does not jump as the limb straightens.
  const double straightness = kClearBend * second_length - glm::length(aside);
  if (straightness > 0 && front != glm::dvec3(0.0)) {
    const glm::dvec3 behind = PerpendicularPart(glm::inverse(glm::dmat3(space)) * -front, along);
    if (glm::length(behind) > 0) aside += glm::normalize(behind) * (3 * straightness * glm::length(front));
  }
  const glm::dvec3 bend = glm::length(aside) > tiny ? glm::normalize(aside) : AnyPerpendicular(along);
  const double squares = glm::dot(target, target) - glm::dot(first, first) - glm::dot(second, second);
  const double cosine = std::clamp(squares / (2 * first_length * second_length), -1 + kNegligible, kStraightestCosine);
  const glm::dvec3 bent = (along * cosine + bend * std::sqrt(1 - cosine * cosine)) * second_length;

  const glm::dmat3 to_upper = glm::inverse(glm::dmat3(above_middle));
  pose.TurnInParent(middle, TurnBetween(to_upper * second, to_upper * bent), weight);
  pose.TurnInParent(upper, TurnBetween(first + bent, target), weight);
}

void BendTowards(const PoseEditor& pose, const Limb& limb, const glm::dvec3& pole, float weight) {
  const auto [upper, middle, end] = limb;
  const glm::dvec3 start = pose.Position(upper);
  const glm::dvec3 bone = pose.Position(middle) - start;
  const glm::dvec3 line = pose.Position(end) - start;
  if (glm::length(line) <= kNegligible * glm::length(bone)) return;

  const glm::dvec3 axis = glm::normalize(line);
  const glm::dvec3 side = PerpendicularPart(bone, axis);
  const glm::dvec3 wanted = PerpendicularPart(pole - start, axis);
  if (glm::length(side) <= kNegligible * glm::length(bone)) return;
  // A pole on the limb's line is on no side of it, so the swing dies away as that is neared.
  const double fade = std::min(glm::length(wanted) / (0.01 * glm::length(bone)), 1.0);
  const double angle = portable::Atan2(glm::dot(glm::cross(side, wanted), axis), glm::dot(side, wanted));
  pose.TurnInModel(upper, TurnAbout(axis, angle * weight * fade));
}

void MoveFoot(const PoseEditor& pose, const Limb& limb, const glm::dvec3& position, const glm::dquat& rotation) {
  // The knee of a leg that hardly moves keeps its side, so that the leg does not jump as a change begins or ends.
  const glm::dvec3 end = pose.Position(limb.end);
  const double move = glm::distance(end, position) / (0.02 * glm::distance(end, pose.Position(limb.upper)));
  if (move > 0) SolveTwoBoneIk(pose, limb, position, 1, KneeFront(pose, limb) * std::min(move, 1.0));
  pose.SetModelRotation(limb.end, rotation);
}

void PlaceFoot(const PoseEditor& pose, const Limb& limb, double lift, const glm::dvec3& up) {
  const int end = limb.end;
  const glm::dquat level = pose.ModelRotation(end);
  SolveTwoBoneIk(pose, limb, pose.Position(end) + kUp * lift, 1, lift != 0 ? KneeFront(pose, limb) : glm::dvec3(0.0));
  pose.SetModelRotation(end, level);
  pose.TurnInModel(end, TurnBetween(kUp, up));
}

}  // namespace posecast::internal
