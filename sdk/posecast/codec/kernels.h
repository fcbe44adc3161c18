// The vector kernels of the pose codec. docs/wire.md has what they compute, one channel at a time.
#pragma once

#include <span>

#include "posecast/codec/triples.h"
#include "posecast/pose/kernels/rows.h"

namespace posecast::wire {

// Three rows, with a column for each triple.
struct ValueRows {
  ValueRows From(int column) const { return {first + column, stride}; }
  void Set(int column, const glm::ivec3& value) const {
    for (int axis = 0; axis < 3; ++axis) first[axis * stride + column] = value[axis];
  }

  int32_t* first;
  int stride;
};

// One pose on its way into one chain.
struct Quantizing {
  const float* pose;
  const float* steps;
  const Triples* triples;  // Its rotations are the first.
  ValueRows values;
};

// Works across up to kMaxLanes poses, since a joint must wait for its parent. These two write whole vectors.
void QuantizeRotations(const internal::PoseShape& shape, std::span<const Quantizing> poses);
// Of three rows of a pose, from the rest pose's. Returns one past the last joint that is not 0.
int QuantizeVectors(const internal::PoseShape& shape, const float* pose, int first_row, const float* steps,
                    ValueRows values);
void RestoreRotations(const Skeleton& skeleton, const Triples& triples, const float* steps, Transform* pose);

// Each moves the triples on to the next values, which are padded with zeros.
void WriteTriples(Triples& triples, ValueRows values, BitWriter& bits);
void ReadTriples(Triples& triples, BitReader& bits);

}  // namespace posecast::wire
