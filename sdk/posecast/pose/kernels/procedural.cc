#include "posecast/pose/kernels/procedural.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "posecast/pose/kernels/limbs.h"

namespace posecast::internal {
namespace {

constexpr glm::dvec3 kRight{1, 0, 0};
constexpr glm::dvec3 kUp{0, 1, 0};
constexpr glm::dvec3 kForward{0, 0, 1};

// Runs a kEnterModelSpace: converts the pose's rotations from local to model space, and stores each one inverted. The
// inverses are stored so that a kAdd rotates about the character's axes instead of the joint's own. A kMix gives the
// same result with or without inverting.
void EnterModelSpace(const PoseShape& shape, float* pose) {
  for (int joint = 0; joint < shape.joints; ++joint) {
    glm::quat inverse = glm::conjugate(ReadRotation(pose + joint, shape.stride));
    if (const int parent = (*shape.skeleton)[joint].parent; parent != kNoJoint)
      inverse *= ReadRotation(pose + parent, shape.stride);
    WriteRotation(inverse, pose + joint, shape.stride);
  }
}

// Runs a kLeaveModelSpace, which reverses EnterModelSpace.
void LeaveModelSpace(const PoseShape& shape, float* pose) {
  for (int joint = shape.joints - 1; joint >= 0; --joint) {
    glm::quat local = glm::conjugate(ReadRotation(pose + joint, shape.stride));
    if (const int parent = (*shape.skeleton)[joint].parent; parent != kNoJoint)
      local = ReadRotation(pose + parent, shape.stride) * local;
    WriteRotation(glm::normalize(local), pose + joint, shape.stride);
  }
}

// Returns the joints of the limb that `operation` moves. The end joint is the operation's `index`. The upper and middle
// joints are in the two kArgument entries just before it in the recipe.
Limb LimbOf(const Operation& operation) { return {(&operation)[-2].index, (&operation)[-1].index, operation.index}; }

// Returns the direction's yaw and pitch, in radians.
glm::dvec2 YawAndPitch(const glm::dvec3& direction) {
  return {std::atan2(direction.x, direction.z), std::atan2(direction.y, std::hypot(direction.x, direction.z))};
}

// Clamps the yaw `wanted` to plus or minus `widest`, in radians. The yaw changes sign as a target passes behind the
// character. So within 30 degrees of straight behind, the result eases to 0 instead of jumping between the limits.
double ClampYaw(double wanted, double widest) {
  const double behind = std::numbers::pi - std::abs(wanted);
  const double share = std::min(behind / (std::numbers::pi / 6), 1.0);
  return widest < std::numbers::pi - 1e-6 ? std::clamp(wanted, -widest, widest) * share : wanted;
}

// Returns a factor from 0 to 1 for a look-at's weight. Joint `eye` looks along its own `axis`, and `pitch` is the pitch
// of that gaze before the look-at, in radians. Yaw flips by half a turn as the gaze passes through vertical, as in a
// forward roll, so the factor falls to 0 over the last 20 degrees. It stays 1 for a joint whose gaze is that steep even
// in the rest pose, as a turret's may be.
double WeightAtPitch(const Skeleton& skeleton, int eye, glm::dvec3 axis, double pitch) {
  const auto share_at = [](double angle) { return (std::numbers::pi / 2 - std::abs(angle)) / glm::radians(20.0); };
  if (share_at(pitch) >= 1) return 1;
  for (int joint = eye; joint != kNoJoint; joint = skeleton[joint].parent)
    axis = glm::dmat3(ToMatrix(skeleton[joint].rest)) * axis;
  return share_at(YawAndPitch(axis).y) < 1 ? 1 : share_at(pitch);
}

// Runs a kLookAt. Turning by yaw and pitch, and not the shortest way, keeps a head upright.
void LookAt(const PoseEditor& pose, const Operation& operation) {
  const std::span chain(&operation - operation.index, operation.index);
  const Operation* arguments = chain.data() - 8;
  const int eye = chain.back().index;
  const glm::dvec3 target = pose.Point(arguments);
  const glm::dvec2 widest(arguments[6].value, arguments[7].value);
  const glm::dvec2 start = YawAndPitch(pose.ModelMatrix(eye) * glm::dvec4(VectorOf(arguments + 3), 0));

  const double weight = operation.value * WeightAtPitch(pose.skeleton(), eye, VectorOf(arguments + 3), start.y);
  glm::dvec2 turned(0.0);
  for (const Operation& link : chain) {
    // The joints above have moved the eye, so the way to the target is found again.
    glm::dvec2 wanted = YawAndPitch(target - pose.Position(eye)) - start;
    wanted.x = ClampYaw(std::remainder(wanted.x, 2 * std::numbers::pi), widest.x);
    const glm::dvec2 turn = (glm::clamp(wanted, -widest, widest) * weight - turned) * double{link.value};
    const glm::dvec3 side = glm::angleAxis(start.x + turned.x, kUp) * kRight;
    pose.TurnInModel(link.index, glm::angleAxis(turn.x, kUp) * glm::angleAxis(-turn.y, side));
    turned += turn;
  }
}

// Runs a kTranslate. `arguments` hold the offset and the flags.
void Translate(const PoseEditor& pose, int joint, const Operation* arguments, float weight) {
  const bool replaces = (arguments->index & Operation::kReplace) != 0;
  glm::dvec3 given = VectorOf(arguments);
  if ((arguments->index & Operation::kInModelSpace) != 0) {
    const glm::dmat4 space = pose.ModelMatrix(pose.parent(joint));
    if (glm::determinant(space) == 0) return;
    given = glm::inverse(space) * glm::dvec4(given, replaces ? 1 : 0);
  }
  pose.SetTranslation(joint, replaces ? given : glm::dvec3(pose.Local(joint).translation) + given, weight);
}

// Runs a kRotate. `arguments` hold the flags, and the angles in degrees about x, y and z.
void RotateJoint(const PoseEditor& pose, int joint, const Operation* arguments, float weight) {
  const bool replaces = (arguments->index & Operation::kReplace) != 0;
  const glm::dvec3 angles = glm::radians(VectorOf(arguments));
  const glm::dquat given =
      glm::angleAxis(angles.y, kUp) * glm::angleAxis(angles.x, kRight) * glm::angleAxis(angles.z, kForward);
  if ((arguments->index & Operation::kInModelSpace) == 0) {
    pose.SetRotation(joint, replaces ? given : glm::dquat(pose.Local(joint).rotation) * given, weight);
  } else if (replaces) {
    pose.SetRotation(joint, glm::conjugate(pose.ModelRotation(pose.parent(joint))) * given, weight);
  } else {
    pose.TurnInModel(joint, given, weight);
  }
}

// Runs a kScale. `argument` holds the factor and the flags.
void ScaleJoint(const PoseEditor& pose, int joint, const Operation& argument, float weight) {
  const bool replaces = (argument.index & Operation::kReplace) != 0;
  pose.SetScale(joint, argument.value * (replaces ? glm::vec3(1) : pose.Local(joint).scale), weight);
}

// Runs a kResize.
void Resize(const PoseEditor& pose, float factor) {
  for (int joint = 0; joint < pose.skeleton().root_joints(); ++joint) {
    if (pose.parent(joint) != kNoJoint) continue;
    pose.SetTranslation(joint, pose.Local(joint).translation * factor, 1);
    pose.SetScale(joint, pose.Local(joint).scale * factor, 1);
  }
}

}  // namespace

void RunProcedural(PoseShape shape, const Operation& operation, float* pose) {
  using enum Operation::Kind;
  const PoseEditor editor(shape, pose);
  const auto& [kind, library, joint, value] = operation;
  switch (kind) {
    case kEnterModelSpace:
      return EnterModelSpace(shape, pose);
    case kLeaveModelSpace:
      return LeaveModelSpace(shape, pose);
    case kTwoBoneIk:
      return SolveTwoBoneIk(editor, LimbOf(operation), editor.Point(&operation - 3), value);
    case kPole:
      return BendTowards(editor, LimbOf(operation), editor.Point(&operation - 3), value);
    case kPlaceFoot:
      return PlaceFoot(editor, LimbOf(operation), value, VectorOf(&operation - 3));
    case kLookAt:
      return LookAt(editor, operation);
    case kTranslate:
      return Translate(editor, joint, &operation - 3, value);
    case kRotate:
      return RotateJoint(editor, joint, &operation - 3, value);
    case kScale:
      return ScaleJoint(editor, joint, (&operation)[-1], value);
    case kResize:
      return Resize(editor, value);
    case kScaleMorph:
    case kAddMorph:
    case kRest:
    case kSample:
    case kMix:
    case kMixThree:
    case kAdd:
    case kBlendMask:
    case kArgument:
      // RunRecipes and RunMorphRecipe run these themselves.
      return;
  }
}

}  // namespace posecast::internal
