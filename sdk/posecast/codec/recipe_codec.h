// Encodes and decodes the recipes of one character, frame after frame. docs/wire.md has the layout.
#pragma once

#include <span>
#include <vector>

#include "posecast/codec/channel.h"
#include "posecast/pose/recipe.h"

namespace posecast::wire {

// The description of each kind of operation, indexed by opcode. It is always kOperationTable, except in tests that
// simulate future operations and versions.
using OperationTable = std::span<const OperationInfo>;

// Encodes or decodes one character's recipe, as changes from frame to frame. The encoder and each decoder keep
// identical state. An operation's *shape* is every field but its value. Shapes are sent only when they change, and a
// value only when it is not as predicted.
class RecipeCodec {
 public:
  // These write and read one update. Bad bytes, or a kind that the table lacks, leave the reader not ok.
  void Encode(const Recipe& recipe, BitWriter& bits, OperationTable table = kOperationTable);
  void Decode(BitReader& bits, OperationTable table = kOperationTable);

  // These write and read the whole state, for a key.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits, OperationTable table = kOperationTable);

  // Returns the current recipe, with its values as quantization left them. A decoder's recipe may be malformed, so
  // check it with Recipe::IsWellFormed.
  std::vector<Operation> Operations(OperationTable table = kOperationTable) const;
  // Returns the lowest recipe version that can decode the last recipe encoded, or 0 before the first Encode.
  uint32_t version() const { return version_; }

 private:
  // One operation of the recipe, and the channel that predicts its value.
  struct Track {
    Operation shape;  // The operation, with a value of 0.
    Channel value;
    bool is_new = false;  // Whether the channel has no value yet.
  };

  // Keeps the first `front` and the last `back` tracks, and replaces the others by tracks for `middle`. Each new track
  // takes over the channel of a replaced track that has the same shape, if there is one.
  void Reshape(size_t front, size_t back, std::span<const Operation> middle, OperationTable table);

  std::vector<Track> tracks_;
  uint8_t version_ = 0;
};

}  // namespace posecast::wire
