// Cuts messages into segments, and keeps each segment until the receiver has it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>

#include "posecast/datagram/format.h"

namespace posecast::wire {

// Decides what goes into each datagram: a segment that was lost, parity, or a new segment. It does not decide when to
// send. Times are in seconds on one steady clock.
class SegmentSender {
 public:
  // `window` is how far beyond the first missing segment the receiver takes segments.
  explicit SegmentSender(uint32_t window) : window_(window) {}

  // Queues a message. One that is not ordered must have at most kLargestChunk bytes.
  void Add(std::string message, bool is_ordered);
  // Sets the share of datagrams that parity is to make up for, and how much more of it to send for each segment.
  void SetParity(double loss, double padding) {
    loss_ = loss;
    padding_ = padding;
  }

  // Fills in the kind and the payload of `datagram`, whose number must be set. has_payload() must be true. The payload
  // is valid until the next call that is not const.
  void Write(double now, Datagram& datagram);
  // Drops the segments that `report` acknowledges. Returns whether there were any.
  bool Acknowledge(const ReceiverReport& report);
  // Arranges to resend each segment that a later datagram has overtaken, once `patience` seconds have passed since the
  // segment was sent. Returns when to call this again, if any segment is still in doubt.
  std::optional<double> FindLost(double patience, double now);
  // Arranges to resend the oldest and the newest segment that have not been acknowledged, to provoke a report.
  void Probe();

  bool has_payload() const;
  // Returns whether any message has yet to be put into a segment.
  bool has_backlog() const { return !messages_.empty(); }
  bool has_unacknowledged() const { return !segments_.empty(); }
  // Returns about how many bytes are sent for each byte of a message, with parity.
  double overhead() const;

 private:
  struct Message {
    std::string bytes;
    bool is_ordered;
  };

  struct Segment {
    std::string bytes;
    uint32_t number = 0;  // The number of the last datagram that it was sent in.
    double sent_at = 0;
    bool is_acknowledged = false;
  };

  uint32_t next_sequence() const { return first_ + static_cast<uint32_t>(segments_.size()); }
  // Returns a segment of as many of the queued messages as fit.
  std::string CutSegment();
  // Returns how many parity datagrams a run of `segments` calls for.
  double ParityFor(double segments) const;
  void WriteParity(Datagram& datagram);

  const uint32_t window_;
  std::deque<Message> messages_;
  size_t cut_bytes_ = 0;  // How much of the first message is in segments already.

  std::deque<Segment> segments_;  // The segments from the oldest that has not been acknowledged.
  uint32_t first_ = 0;            // The sequence number of the first of those.
  std::set<uint32_t> lost_;       // The sequence numbers of those that are to be sent again.
  uint32_t newest_reported_ = 0;  // The highest number of a datagram that is known to have arrived.

  double loss_ = 0;
  double padding_ = 0;
  // A *run* is a series of new segments, usually one frame's, that parity follows.
  uint32_t run_ = 0;
  double usual_run_ = 1;
  double parity_due_ = 0;  // How many parity datagrams are owed.
  std::string parity_;     // The payload of the last one.
};

}  // namespace posecast::wire
