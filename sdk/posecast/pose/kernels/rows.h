// The form in which kernels hold a pose: ten rows of floats, one for each number of a Transform, with a column for
// each joint.
#pragma once

#include "posecast/pose/clip.h"
#include "posecast/pose/skeleton.h"

namespace posecast::internal {

// How many floats the widest SIMD vector holds. Rows are padded to a multiple of this. It is also the size of a
// *batch*: the poses that the kernels compute together (see PoseBatch).
inline constexpr int kMaxLanes = 16;

// The first row of each part of a transform, and the number of rows in all.
inline constexpr int kRotationRow = 0;
inline constexpr int kTranslationRow = 4;
inline constexpr int kScaleRow = 7;
inline constexpr int kPoseRows = 10;

// Returns the length of a row for `joints` joints, with its padding.
constexpr int RowStride(int joints) { return (joints + kMaxLanes - 1) / kMaxLanes * kMaxLanes; }

inline bool IsUniform(const glm::vec3& scale) { return scale.x == scale.y && scale.x == scale.z; }

// These write and read one joint's column. `column` points into the first row concerned, and rows are `stride` floats
// apart.
inline void WriteRotation(const glm::quat& rotation, float* column, int stride) {
  column[0] = rotation.x;
  column[stride] = rotation.y;
  column[2 * stride] = rotation.z;
  column[3 * stride] = rotation.w;
}

inline void WriteVector(const glm::vec3& vector, float* column, int stride) {
  for (int axis = 0; axis < 3; ++axis) column[axis * stride] = vector[axis];
}

inline void WriteJoint(const Transform& transform, float* column, int stride) {
  WriteRotation(transform.rotation, column, stride);
  WriteVector(transform.translation, column + kTranslationRow * stride, stride);
  WriteVector(transform.scale, column + kScaleRow * stride, stride);
}

inline glm::quat ReadRotation(const float* column, int stride) {
  return {column[3 * stride], column[0], column[stride], column[2 * stride]};
}

inline glm::vec3 ReadVector(const float* column, int stride) { return {column[0], column[stride], column[2 * stride]}; }

// A clip, and the keys between which to sample it.
struct ClipSample {
  const Clip* clip;
  Clip::Position at;
};

// Describes the layout of a batch's poses: their skeleton, and which columns are in use. Most clips translate only a
// few joints near the root and scale none, so those rows are worked on only as far as some clip of the batch needs.
// Later joints are at rest, and their columns hold nothing.
struct PoseShape {
  const Skeleton* skeleton = nullptr;
  int joints = 0;
  int stride = 0;      // The length of a row, in floats.
  int translated = 0;  // How many leading joints have translations.
  int scaled = 0;      // How many leading joints have scales.
  int scale_rows = 3;  // 1 if every scale is uniform, since only x is then kept.

  bool has_uniform_scale() const { return scale_rows == 1; }

  // Returns one joint's local transform, with rest values for the parts that the pose does not hold.
  Transform Read(const float* pose, int joint) const {
    Transform transform = (*skeleton)[joint].rest;
    transform.rotation = ReadRotation(pose + joint, stride);
    if (joint < translated) transform.translation = ReadVector(pose + kTranslationRow * stride + joint, stride);
    if (joint < scaled)
      transform.scale = ReadVector(pose + kScaleRow * stride + joint, has_uniform_scale() ? 0 : stride);
    return transform;
  }
};

}  // namespace posecast::internal
