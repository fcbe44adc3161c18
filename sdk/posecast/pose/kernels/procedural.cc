#include "posecast/pose/kernels/procedural.h"

#include "posecast/pose/kernels/gaze.h"
#include "posecast/pose/kernels/geometry.h"
#include "posecast/pose/kernels/legs.h"
#include "posecast/pose/kernels/limbs.h"

namespace posecast::internal {
namespace {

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
  const glm::dquat given = TurnAbout(kUp, angles.y) * TurnAbout(kRight, angles.x) * TurnAbout(kForward, angles.z);
  if ((arguments->index & Operation::kInModelSpace) == 0) {
    pose.SetRotation(joint, replaces ? given : glm::dquat(pose.Local(joint).rotation) * given, weight);
  } else if (replaces) {
    pose.SetModelRotation(joint, given, weight);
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

// Runs a kSetRotations.
void SetRotations(const PoseShape& shape, const Operation& operation, float* pose) {
  for (const Operation* given = operation.arguments().data(); given != &operation; given += 3)
    WriteRotation(FromRodrigues(VectorOf(given)), pose + given->index, shape.stride);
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
    case kSetRotations:
      return SetRotations(shape, operation, pose);
    case kStride:
      return WarpStride(editor, operation);
    case kLockFeet:
      return LockFeet(editor, operation);
    case kAim:
      return Aim(editor, operation);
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
