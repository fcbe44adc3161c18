// Writes and reads the datagrams of a stream. docs/datagram-format.md defines their layout.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/wire/delivery.h"

namespace posecast::wire {

// A *segment* is the unit that is acknowledged, resent, and rebuilt from parity. It fits in one datagram.
inline constexpr size_t kLargestSegment = kLargestDatagram - 14;
// A segment is a list of *chunks*, each of which is a message or a part of one, behind a header of this size.
inline constexpr size_t kChunkHeaderBytes = 2;
inline constexpr size_t kLargestChunk = kLargestSegment - kChunkHeaderBytes;
// The most segments that one parity datagram covers.
inline constexpr uint32_t kParitySpan = 32;

// Tells a sender what has arrived.
struct ReceiverReport {
  // The most runs that a report lists, so that it always fits in a datagram.
  static constexpr size_t kMostRuns = 128;

  // The segments from `begin` up to, but not including, `end`.
  struct Run {
    uint32_t begin;
    uint32_t end;
  };

  uint32_t newest = 0;        // The highest number of any datagram that has arrived.
  uint32_t bytes = 0;         // The total size of the datagrams that have arrived. It wraps.
  uint32_t timed = 0;         // The number of the first datagram that arrived since the last report.
  double held_seconds = 0;    // The time from that arrival to this report.
  uint32_t next_segment = 0;  // The first segment that is missing.
  std::vector<Run> runs;      // The later segments that have arrived, in order.
};

// One datagram. Its payload is a view of bytes that it does not own.
struct Datagram {
  enum class Kind : uint8_t { kEmpty, kSegment, kParity };

  uint32_t connection = 0;  // A random number, which tells the datagrams of one attempt from those of another.
  uint32_t number = 0;      // Counts the sender's datagrams. A segment that is sent again gets a new number.
  std::optional<ReceiverReport> report;
  Kind kind = Kind::kEmpty;
  uint32_t segment = 0;  // The segment's sequence number, or that of the first segment that the parity covers.
  uint32_t span = 0;     // How many segments the parity covers.
  std::string_view payload;
};

std::string WriteDatagram(const Datagram& datagram);
// Returns nothing if `bytes` are not a datagram.
std::optional<Datagram> ReadDatagram(std::string_view bytes);

// One chunk of a segment. Its bytes are a view of the segment's.
struct Chunk {
  enum class Kind : uint8_t {
    kUnordered = 1,  // A whole message, which is delivered as soon as it arrives.
    kOrderedPart,    // A part of a message that waits for all earlier segments.
    kOrderedEnd,     // The last part of such a message.
  };

  Kind kind;
  std::string_view bytes;
};

void AppendChunk(const Chunk& chunk, std::string& segment);
// Removes the first chunk from `segment`, and returns it. Returns nothing at the end, where zeros may follow.
std::optional<Chunk> TakeChunk(std::string_view& segment);

}  // namespace posecast::wire
