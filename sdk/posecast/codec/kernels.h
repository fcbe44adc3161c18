// The SIMD kernels of the pose codec. docs/wire.md gives the same computations in scalar form. A *triple* is one
// quantized vector or rotation, as three integers; see triple_channels.h.
#pragma once

#include <span>

#include "posecast/codec/triple_channels.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast::wire {

// Points to quantized values in three rows, for x, y and z, with a column for each triple.
struct ValueRows {
  // Returns the same rows, starting at `column`.
  ValueRows From(int column) const { return {first + column, stride}; }
  void Set(int column, const glm::ivec3& value) const {
    for (int axis = 0; axis < 3; ++axis) first[axis * stride + column] = value[axis];
  }

  int32_t* first;  // The first column of the x row.
  int stride;      // The number of integers from one row to the next.
};

// One pose to quantize for one character codec.
struct QuantizeJob {
  const float* pose;              // The pose, in the layout of pose/kernels/rows.h.
  const float* steps;             // The quantization step of each joint's rotation.
  const TripleChannels* triples;  // The codec's channels, which start with the rotations. They give the predictions.
  ValueRows values;               // Where the results go.
};

// Quantizes the rotations of up to kMaxLanes poses. It puts a pose in each lane, since each joint depends on its
// parent's result. Like QuantizeVectors, it writes whole vectors, so the rows need padding.
void QuantizeRotations(const internal::PoseShape& shape, std::span<const QuantizeJob> poses);
// Quantizes a pose's translations or scales, relative to the rest pose. `first_row` is kTranslationRow or kScaleRow.
// Returns one past the last joint whose result is not 0.
int QuantizeVectors(const internal::PoseShape& shape, const float* pose, int first_row, const float* steps,
                    ValueRows values);
// Dequantizes the rotations in `triples`, and writes one to each joint of `pose`.
void RestoreRotations(const Skeleton& skeleton, const TripleChannels& triples, const float* steps, Transform* pose);

// Writes the update that takes `triples` to `values`, and advances `triples` by it. The rows of `values` must be padded
// with zeros.
void EncodeTriples(TripleChannels& triples, ValueRows values, BitWriter& bits);
// Reads one update that EncodeTriples wrote, and advances `triples` by it.
void DecodeTriples(TripleChannels& triples, BitReader& bits);

}  // namespace posecast::wire
