// Forward error correction with a sliding window: a random linear code over the field GF(256).
//
// Each parity datagram is a weighted sum of the last few segments. The windows of successive sums overlap, so a segment
// that one frame's parity cannot rebuild is usually rebuilt with the next frame's.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/functional/function_ref.h>

#include "posecast/datagram/format.h"

namespace posecast::wire {

// Adds the segment with the sequence number `sequence` to the parity of the datagram `number`. The parity grows to the
// size of its longest segment.
void AddToParity(uint32_t number, uint32_t sequence, std::string_view segment, std::string& parity);

// Rebuilds lost segments from parity, by Gaussian elimination. A rebuilt segment may have extra zeros at its end.
class ParityDecoder {
 public:
  // Returns the segment with a sequence number, or null if it is missing.
  using FindSegment = absl::FunctionRef<const std::string*(uint32_t sequence)>;

  // Takes a parity datagram.
  void AddParity(const Datagram& parity, FindSegment find);
  // Takes a segment that was missing until now, whether it has arrived or has been rebuilt.
  void AddSegment(uint32_t sequence, std::string_view segment);
  // Returns a segment that can now be rebuilt, with its sequence number. The caller passes it on to AddSegment().
  std::optional<std::pair<uint32_t, std::string>> TakeRebuilt();

 private:
  // Says that a weighted sum of missing segments is `sum`. The weights are those of the segments from `first` on.
  struct Equation {
    uint32_t first;
    std::array<uint8_t, kParitySpan> weights{};
    std::string sum;
  };

  // Reduces `equation` by those that are known, and keeps what is left of it.
  void Insert(Equation equation);

  std::map<uint32_t, Equation> equations_;  // The key is `first`, whose weight is 1.
};

}  // namespace posecast::wire
