// Writes and reads *slices*. A slice has the keys and updates of some of a frame's characters, and can be decoded
// without the frame's other slices. docs/datagram-format.md has its layout.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/codec/packed.h"

namespace posecast::wire {

// What one frame has for one character. Its bytes are a view of memory that it does not own.
struct SliceRecord {
  CharacterId id = 0;
  uint64_t entry = kOneUpdate;  // A value of Entry other than kNothing.
  // How many ticks before this one the character's previous record was, or 0 if the character is entering the view.
  uint64_t gap = 0;
  bool names_terms = false;  // Whether it is a key or changes the facts, and so may need a recent definition.
  std::string_view bytes;
};

// What all the slices of one frame have in common.
struct SliceHeader {
  uint64_t tick = 0;
  uint64_t defined_on = 0;  // The tick of the latest frame, up to this one, that has defined a term.
};

struct Slice {
  SliceHeader header;
  std::vector<SliceRecord> records;  // Sorted by id.
};

// Writes `records`, which are sorted by id, into as few slices of at most `most_bytes` as it can. A record that is too
// large for that gets a slice of its own.
std::vector<std::string> WriteSlices(const SliceHeader& header, std::span<const SliceRecord> records,
                                     size_t most_bytes);
// Returns nothing if `bytes` are not a slice.
std::optional<Slice> ReadSlice(std::string_view bytes);

}  // namespace posecast::wire
