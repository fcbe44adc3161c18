// Converts poses from local to model space, with a character in each lane.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posecast/pose/kernels/model_kernels.cc"
#include <array>

#include <hwy/foreach_target.h>

#include "posecast/pose/kernels/kernels.h"
#include "posecast/pose/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::internal::HWY_NAMESPACE {
namespace {

// In the model-space buffer, the number of floats in one row (a lane for each character), and in all rows of one joint.
constexpr int kLine = kMaxLanes;
constexpr int kJointSize = kModelRows * kLine;

// Copies `rows` rows of kLanes poses into `model`, transposing them from a joint in each lane to a character in each
// lane.
void TransposeRows(const PoseShape& shape, const float* poses, int first_row, int rows, int joints, float* model) {
  const int stride = shape.stride;
  for (int joint = 0; joint < joints; joint += kLanes) {
    for (int row = first_row; row < first_row + rows; ++row) {
      const float* from = poses + row * stride + joint;
      float* to = model + joint * kJointSize + row * kLine;
      Transpose([&](int character) HWY_ATTR { return Load(from + character * kPoseRows * stride); },
                [&](int lane, Floats line) HWY_ATTR { Store(line, to + lane * kJointSize); });
    }
  }
}

// Returns the joint's local translation or scale, which is `rest` in every lane unless it is `animated`.
HWY_INLINE Vectors LocalVectors(const float* joint, int row, bool animated, const glm::vec3& rest) {
  return animated ? LoadVectors(joint + row * kLine, kLine) : Splat(rest);
}

// Converts `model` from local to model space in place, for poses with uniform scale. There is then no shear, so a
// rotation, a position and one scale factor describe each joint fully.
void ComposeQuaternions(const PoseShape shape, float* model) {
  const Joint* joints = shape.skeleton->joints().data();
  for (int index = 0; index < shape.joints; ++index) {
    const Joint& joint = joints[index];
    float* own = model + index * kJointSize;
    Vectors position = LocalVectors(own, kTranslationRow, index < shape.translated, joint.rest.translation);
    Floats scale = index < shape.scaled ? Load(own + kScaleRow * kLine) : Splat(joint.rest.scale.x);
    if (joint.parent != kNoJoint) {
      const float* parent = model + joint.parent * kJointSize;
      const Quaternions turn = LoadQuaternions(parent, kLine);
      const Floats parent_scale = Load(parent + kScaleRow * kLine);
      position = ScaleAdd(Rotate(turn, position), parent_scale, LoadVectors(parent + kTranslationRow * kLine, kLine));
      scale = scale * parent_scale;
      Store(Multiply(turn, LoadQuaternions(own, kLine)), own, kLine);
    }
    Store(position, own + kTranslationRow * kLine, kLine);
    Store(scale, own + kScaleRow * kLine);
  }
}

// Converts `model` from local to model space in place, as 3 x 4 matrices, which can hold the shear of non-uniform
// scale.
void ComposeMatrices(const PoseShape shape, float* model) {
  const Joint* joints = shape.skeleton->joints().data();
  const Floats zero = hn::Zero(kFloat);
  for (int index = 0; index < shape.joints; ++index) {
    const Joint& joint = joints[index];
    float* own = model + index * kJointSize;
    const Quaternions turn = LoadQuaternions(own, kLine);
    const Vectors scale = LocalVectors(own, kScaleRow, index < shape.scaled, joint.rest.scale);
    const std::array<Vectors, 4> local = {
        Rotate(turn, {scale.x, zero, zero}), Rotate(turn, {zero, scale.y, zero}), Rotate(turn, {zero, zero, scale.z}),
        LocalVectors(own, kTranslationRow, index < shape.translated, joint.rest.translation)};
    for (int axis = 0; axis < 4; ++axis) {
      Vectors column = local[axis];
      if (joint.parent != kNoJoint) {
        const float* parent = model + joint.parent * kJointSize;
        column = axis == 3 ? LoadVectors(parent + 9 * kLine, kLine) : Vectors{zero, zero, zero};
        column = ScaleAdd(LoadVectors(parent, kLine), local[axis].x, column);
        column = ScaleAdd(LoadVectors(parent + 3 * kLine, kLine), local[axis].y, column);
        column = ScaleAdd(LoadVectors(parent + 6 * kLine, kLine), local[axis].z, column);
      }
      Store(column, own + 3 * axis * kLine, kLine);
    }
  }
}

}  // namespace

void ComputeModelSpace(const PoseShape& shape, const float* poses, int count, float* model) {
  for (int first = 0; first < count; first += kLanes) {
    const float* group = poses + first * kPoseRows * shape.stride;
    TransposeRows(shape, group, kRotationRow, 4, shape.joints, model + first);
    TransposeRows(shape, group, kTranslationRow, 3, shape.translated, model + first);
    TransposeRows(shape, group, kScaleRow, shape.scale_rows, shape.scaled, model + first);
    (shape.has_uniform_scale() ? ComposeQuaternions : ComposeMatrices)(shape, model + first);
  }
}

}  // namespace posecast::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posecast::internal {

HWY_EXPORT(ComputeModelSpace);

void ComputeModelSpace(const PoseShape& shape, const float* poses, int count, float* model) {
  HWY_DYNAMIC_DISPATCH(ComputeModelSpace)(shape, poses, count, model);
}

}  // namespace posecast::internal
#endif
