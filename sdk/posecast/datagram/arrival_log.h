// Notes which datagrams have arrived, and decides when to tell their sender.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include "posecast/datagram/format.h"

namespace posecast::wire {

// Keeps the counts and times that go into a ReceiverReport. Times are in seconds on one steady clock.
class ArrivalLog {
 public:
  // The longest that a segment waits to be reported.
  static constexpr double kReportDelay = 0.02;

  // Notes a datagram of `size` bytes. A repeat is not counted again.
  void Add(uint32_t number, size_t size, double now);
  // Asks for a report soon, since a segment has arrived.
  void RequestReport(double now);

  // Returns whether anything has arrived since the last report.
  bool has_news() const { return timed_.has_value(); }
  // Returns when a report is due, even if there is nothing else to send.
  std::optional<double> due_at() const { return due_at_; }
  // Returns a report without its segments. has_news() must be true.
  ReceiverReport MakeReport(double now) const;
  // Notes that the report has been sent.
  void Reported();

 private:
  struct Arrival {
    uint32_t number;
    double time;
  };

  uint32_t newest_ = 0;
  std::bitset<1024> recent_;  // Bit n says whether the datagram `newest_` - n has arrived.
  uint32_t bytes_ = 0;
  // The first arrival since the last report. It is usually the first of a frame, and so has not queued behind the rest.
  std::optional<Arrival> timed_;
  uint32_t unreported_segments_ = 0;
  std::optional<double> due_at_;
};

}  // namespace posecast::wire
