// Carries messages reliably over datagrams, without making each wait for those before it. It does no input or output.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "posecast/datagram/arrival_log.h"
#include "posecast/datagram/congestion_control.h"
#include "posecast/datagram/segment_receiver.h"
#include "posecast/datagram/segment_sender.h"

namespace posecast::wire {

// One end of a connection. Every message arrives exactly once. An *ordered* message is delivered after all that was
// sent before it, and an *unordered* one as soon as its own datagram arrives.
//
// Times are in seconds on one steady clock. It is not thread-safe.
class DatagramChannel {
 public:
  // The two ends differ in their limits, and in that only the server sends parity, paces itself and backs off.
  enum class End : uint8_t { kClient, kServer };

  DatagramChannel(End end, uint32_t connection);

  // Queues a message. One that is not ordered must have at most kLargestChunk bytes.
  void Send(std::string message, bool is_ordered) { sender_.Add(std::move(message), is_ordered); }
  // Takes a datagram of `size` bytes, and appends the messages that it completes to `out`. One of another connection is
  // ignored. Fails if the other end has sent a message that is too large.
  absl::Status Receive(const Datagram& datagram, size_t size, double now, std::vector<ReceivedMessage>& out);
  // Runs the timers, and returns the next datagram to send, if one is due.
  std::optional<std::string> TakeDatagram(double now);
  // Returns when TakeDatagram() next has work, unless a datagram arrives first.
  std::optional<double> due_at() const;

  uint32_t connection() const { return connection_; }
  // Returns whether any message has yet to be sent for the first time.
  bool has_backlog() const { return sender_.has_backlog(); }
  // Returns whether the other end has acknowledged every message.
  bool is_flushed() const { return !has_backlog() && !sender_.has_unacknowledged(); }
  bool has_heard() const { return has_heard_; }
  uint64_t received_segments() const { return receiver_.count(); }
  // Returns whether ordered messages are held up by a datagram that has not arrived.
  bool has_gap() const { return receiver_.has_gap(); }
  // Returns whether the other end has left 2 s of probes unanswered, or the datagrams' numbers have run out.
  bool is_broken() const;
  // Returns about how much memory the other end's unfinished messages take.
  size_t buffered_bytes() const { return receiver_.buffered_bytes(); }
  // Returns how many bytes of messages the link carries in a second, or nothing unless it has lately been congested.
  std::optional<double> Capacity(double now) const;

 private:
  // A datagram that has been sent, and that no report has passed yet.
  struct Departure {
    double sent_at;
    uint64_t total_bytes;  // The size of this datagram and all before it.
  };

  void ReadReport(const ReceiverReport& report, double now);
  // Looks for lost segments, and sends a probe if the other end has been silent for too long.
  void RunTimers(double now);
  // Returns how long to wait for a report before the first probe.
  double ProbeTimeout() const;
  // Returns the earliest time of the next segment or parity, or nothing if there is none or it must wait for a report.
  std::optional<double> payload_due_at() const;
  // Notes that a datagram of `size` bytes is being sent.
  void NoteDeparture(size_t size, double now);

  const End end_;
  const uint32_t connection_;
  SegmentSender sender_;
  SegmentReceiver receiver_;
  ArrivalLog arrivals_;
  CongestionControl congestion_;
  bool has_heard_ = false;

  std::deque<Departure> departures_;
  uint32_t next_number_ = 0;
  uint64_t sent_bytes_ = 0;
  uint64_t reported_sent_bytes_ = 0;      // `sent_bytes_` as of the newest datagram that is known to have arrived.
  uint32_t reported_received_bytes_ = 0;  // The last report's count of bytes.

  double paced_until_ = 0;  // The earliest time of the next segment or parity.
  bool is_paced_ = false;   // Whether something was left waiting when the last datagram was sent.
  // How many bytes may be sent beyond the newest datagram that is known to have arrived.
  double most_in_flight_ = 64 * kLargestDatagram;
  std::optional<double> find_lost_at_;
  std::optional<double> probe_at_;
  // The time that has been spent on probes since the other end was last heard. A hitch of the owner adds nothing.
  double probed_seconds_ = 0;
  int probe_datagrams_ = 0;  // How many datagrams of the last probe are still to be sent.
};

}  // namespace posecast::wire
