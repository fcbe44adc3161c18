#pragma once

#include <vector>

#include "posecast/pose/batch.h"
#include "posecast/wire/internal/channel.h"
#include "posecast/wire/internal/coding.h"

namespace posecast::wire {

// One character's poses in one tier, at either end of the chain.
class PoseCodec {
 public:
  void Encode(const Coding& coding, const PoseBatch& batch, int character, BitWriter& bits);
  void Decode(const Coding& coding, BitReader& bits);

  void WriteState(BitWriter& bits) const;
  void ReadState(const Coding& coding, BitReader& bits);

  std::vector<Transform> Pose(const Coding& coding, const Skeleton& skeleton) const;

 private:
  void QuantizeRotations(const Coding& coding, const PoseBatch& batch, int character,
                         std::span<glm::ivec3> values) const;

  std::vector<Triple> rotations_;
  // These go only as far as the last joint that has ever left its rest value.
  std::vector<Triple> translations_;
  std::vector<Triple> scales_;
};

}  // namespace posecast::wire
