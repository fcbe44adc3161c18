// Puts the segments that arrive back together into messages.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "posecast/datagram/format.h"
#include "posecast/datagram/parity.h"

namespace posecast::wire {

// A whole message that has come through a DatagramChannel.
struct ReceivedMessage {
  std::string bytes;
  bool is_ordered;  // Whether it has waited for everything that was sent before it.
};

// Delivers each message exactly once, from segments that may be lost, repeated or reordered. It rebuilds lost segments
// from parity where it can.
class SegmentReceiver {
 public:
  // Segments are ignored from `window` beyond the first missing one.
  SegmentReceiver(uint32_t window, size_t largest_message) : window_(window), largest_message_(largest_message) {}

  // Takes a datagram's segment or parity, and appends the messages that it completes to `out`. Fails for good once a
  // message is too large.
  absl::Status Add(const Datagram& datagram, std::vector<ReceivedMessage>& out);
  // Lists the segments that have arrived in `report`.
  void Describe(ReceiverReport& report) const;

  // Returns how many different segments have arrived, or have been rebuilt.
  uint64_t count() const { return count_; }
  // Returns whether a segment is missing although a later one has arrived.
  bool has_gap() const { return !segments_.empty() && segments_.rbegin()->first > next_; }
  // Returns about how many bytes it holds of messages that it has not delivered.
  size_t buffered_bytes() const { return (count_ - next_) * kLargestSegment + message_.size(); }

 private:
  const std::string* Find(uint32_t sequence) const;
  // Keeps a segment that was missing, and delivers its unordered messages.
  void Keep(uint32_t sequence, std::string segment, std::vector<ReceivedMessage>& out);
  // Delivers the ordered messages that no missing segment holds up.
  absl::Status DeliverInOrder(std::vector<ReceivedMessage>& out);

  const uint32_t window_;
  const size_t largest_message_;
  uint32_t next_ = 0;  // The first segment that is missing.
  uint64_t count_ = 0;
  // The segments after `next_`, and those few before it that parity may still cover.
  std::map<uint32_t, std::string> segments_;
  ParityDecoder parity_;
  std::string message_;  // The parts of the next ordered message so far.
  absl::Status status_;
};

}  // namespace posecast::wire
