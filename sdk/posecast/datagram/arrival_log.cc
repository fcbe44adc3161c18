#include "posecast/datagram/arrival_log.h"

#include <utility>

namespace posecast::wire {
namespace {

constexpr uint32_t kSegmentsPerReport = 16;  // After this many, a report is due at once.

}  // namespace

void ArrivalLog::Add(uint32_t number, size_t size, double now) {
  if (number > newest_) recent_ <<= number - std::exchange(newest_, number);
  if (newest_ - number >= recent_.size() || recent_[newest_ - number]) return;
  recent_.set(newest_ - number);
  bytes_ += static_cast<uint32_t>(size);
  if (!timed_) timed_ = {number, now};
}

void ArrivalLog::RequestReport(double now) {
  if (!timed_) return;
  due_at_ = ++unreported_segments_ >= kSegmentsPerReport ? now : due_at_.value_or(now + kReportDelay);
}

ReceiverReport ArrivalLog::MakeReport(double now) const {
  const Arrival timed = timed_.value_or(Arrival{newest_, now});
  return {.newest = newest_, .bytes = bytes_, .timed = timed.number, .held_seconds = now - timed.time};
}

void ArrivalLog::Reported() {
  timed_.reset();
  due_at_.reset();
  unreported_segments_ = 0;
}

}  // namespace posecast::wire
