// Encodes and decodes the recipes of one character, frame after frame. docs/wire.md has the layout.
#pragma once

#include <span>
#include <vector>

#include "posecast/codec/channel.h"
#include "posecast/pose/recipe.h"

namespace posecast::wire {

// Rows that are indexed by opcode. It is kOperationTable, except in tests of operations and versions that no release
// has.
using OperationTable = std::span<const OperationInfo>;

// The state of one character's recipe, which the encoder and each decoder keep alike. An operation's *shape* is all of
// it but its value. Shapes are sent only when they change, and a value only when it is not as predicted.
class RecipeCodec {
 public:
  // These write and read one update. Bad bytes, or a kind that the table lacks, leave the reader not ok.
  void Encode(const Recipe& recipe, BitWriter& bits, OperationTable table = kOperationTable);
  void Decode(BitReader& bits, OperationTable table = kOperationTable);

  // These write and read the whole state, for a key.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits, OperationTable table = kOperationTable);

  // Returns the present recipe, with its values as they were rounded. A decoder's may be malformed, so check it with
  // Recipe::IsWellFormed.
  std::vector<Operation> Operations(OperationTable table = kOperationTable) const;
  // Returns the recipe version that it takes to decode the last recipe that Encode was given, or 0 before the first.
  uint32_t version() const { return version_; }

 private:
  // One operation of the recipe, and the channel that predicts its value.
  struct Track {
    Operation shape;  // The operation, with a value of 0.
    Channel value;
    bool is_new = false;  // Whether the channel has no value yet.
  };

  // Keeps the first `front` and the last `back` tracks, and replaces the others by tracks for `middle`. Each of those
  // takes over the channel of a replaced track that has the same shape, if there is one.
  void Reshape(size_t front, size_t back, std::span<const Operation> middle, OperationTable table);

  std::vector<Track> tracks_;
  uint8_t version_ = 0;
};

}  // namespace posecast::wire
