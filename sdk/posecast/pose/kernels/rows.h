// The form in which kernels hold a pose: ten rows of floats, one for each number of a Transform, with a column for
// each joint.
#pragma once

#include "posecast/pose/clip.h"
#include "posecast/pose/skeleton.h"

namespace posecast::internal {

// The floats in the widest vector. Rows are padded to it, and it is the size of a batch.
inline constexpr int kMaxLanes = 16;

inline constexpr int kRotationRow = 0;
inline constexpr int kTranslationRow = 4;
inline constexpr int kScaleRow = 7;
inline constexpr int kPoseRows = 10;

constexpr int RowStride(int joints) { return (joints + kMaxLanes - 1) / kMaxLanes * kMaxLanes; }

inline bool IsUniform(const glm::vec3& scale) { return scale.x == scale.y && scale.x == scale.z; }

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

struct ClipSample {
  const Clip* clip;
  Clip::Position at;
};

// Which columns are in use. Most clips translate only a few joints near the root and scale none, so these rows are
// worked on only as far as some clip of the batch needs; past that they are at rest, and hold nothing.
struct PoseShape {
  const Skeleton* skeleton = nullptr;
  int joints = 0;
  int stride = 0;
  int translated = 0;
  int scaled = 0;
  int scale_rows = 3;  // Only x is kept if every scale is uniform.

  bool has_uniform_scale() const { return scale_rows == 1; }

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
