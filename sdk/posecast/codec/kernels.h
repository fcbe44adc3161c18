// The vector kernels of the pose codec. docs/wire.md has what they compute, one channel at a time.
#pragma once

#include <span>

#include "posecast/codec/triple_channels.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast::wire {

// Points to quantized values in three rows, for x, y and z, with a column for each triple.
struct ValueRows {
  // Returns the same rows, starting at that column.
  ValueRows From(int column) const { return {first + column, stride}; }
  void Set(int column, const glm::ivec3& value) const {
    for (int axis = 0; axis < 3; ++axis) first[axis * stride + column] = value[axis];
  }

  int32_t* first;
  int stride;
};

// One pose to quantize for one character codec.
struct QuantizeJob {
  const float* pose;              // The pose, in the kernels' rows.
  const float* steps;             // The coding's rotation steps.
  const TripleChannels* triples;  // The codec's channels, which start with the rotations. They give the predictions.
  ValueRows values;               // Where the results go.
};

// Quantizes the rotations of up to kMaxLanes poses. It puts a pose in each lane, since a joint must wait for its
// parent. Like QuantizeVectors, it writes whole vectors, so the rows need padding.
void QuantizeRotations(const internal::PoseShape& shape, std::span<const QuantizeJob> poses);
// Quantizes a pose's translations or scales, as `first_row` says, relative to the rest pose. Returns one past the last
// joint whose result is not 0.
int QuantizeVectors(const internal::PoseShape& shape, const float* pose, int first_row, const float* steps,
                    ValueRows values);
// Converts the triples' values back to rotations, and writes those to each joint of `pose`.
void RestoreRotations(const Skeleton& skeleton, const TripleChannels& triples, const float* steps, Transform* pose);

// These write and read one update, and move the channels on by it. The rows of `values` must be padded with zeros.
void EncodeTriples(TripleChannels& triples, ValueRows values, BitWriter& bits);
void DecodeTriples(TripleChannels& triples, BitReader& bits);

}  // namespace posecast::wire
