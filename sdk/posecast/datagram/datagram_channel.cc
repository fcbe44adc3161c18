#include "posecast/datagram/datagram_channel.h"

#include <algorithm>
#include <limits>

#include "posecast/base/status_macros.h"
#include "posecast/messages/call_metadata.h"

namespace posecast::wire {
namespace {

// How many segments each end may send beyond the first that has not been acknowledged.
constexpr uint32_t kServerWindow = 2048;
constexpr uint32_t kClientWindow = 128;
constexpr size_t kLargestResponseBytes = size_t{1} << 30;
constexpr size_t kMostDepartures = 4 * size_t{kServerWindow};
constexpr uint32_t kLastDatagramNumber = UINT32_MAX - (1 << 20);

// After a pause, the bytes of kBurstSeconds go out at once, but no more than kLargestBurst.
constexpr double kBurstSeconds = 0.03;
constexpr double kLargestBurst = 64 * kLargestDatagram;
// While datagrams are waiting, the bytes of up to this many seconds go out at once.
constexpr double kCatchUpSeconds = 0.1;
constexpr double kLeastInFlight = 16 * kLargestDatagram;

// The seconds between probes. The client's are tiny, and frames stop until one of them gets through.
constexpr double kClientProbeSeconds = 0.04;
constexpr double kServerProbeSeconds = 0.15;
// A channel is broken after this many seconds' worth of probes. A client then probes at the slower spacing.
constexpr double kBrokenSeconds = 2;
constexpr double kSlowProbeSeconds = 0.2;

constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

DatagramChannel::DatagramChannel(End end, uint32_t connection)
    : end_(end),
      connection_(connection),
      sender_(end == End::kServer ? kServerWindow : kClientWindow),
      receiver_(end == End::kServer ? kClientWindow : kServerWindow,
                end == End::kServer ? kLargestViewerMessage : kLargestResponseBytes) {}

absl::Status DatagramChannel::Receive(const Datagram& datagram, size_t size, double now,
                                      std::vector<ReceivedMessage>& out) {
  if (datagram.connection != connection_ || (end_ == End::kServer && datagram.kind == Datagram::Kind::kParity))
    return absl::OkStatus();
  has_heard_ = true;
  probed_seconds_ = 0;
  if (!probe_at_ && sender_.has_unacknowledged()) probe_at_ = now;
  arrivals_.Add(datagram.number, size, now);
  if (datagram.report) ReadReport(*datagram.report, now);
  const uint64_t segments = receiver_.count();
  POSECAST_TRY(receiver_.Add(datagram, out));
  if (datagram.kind == Datagram::Kind::kSegment || receiver_.count() > segments) arrivals_.RequestReport(now);
  return absl::OkStatus();
}

void DatagramChannel::ReadReport(const ReceiverReport& report, double now) {
  if (report.newest >= next_number_) return;
  if (sender_.Acknowledge(report))
    probe_at_ = sender_.has_unacknowledged() ? std::optional(now + ProbeTimeout()) : std::nullopt;
  find_lost_at_ = now;

  // A report that has been overtaken, or that times a datagram which was, is left out of the measurements.
  const uint32_t first = next_number_ - static_cast<uint32_t>(departures_.size());
  if (report.timed < first) return;
  const uint64_t sent = departures_[report.newest - first].total_bytes - reported_sent_bytes_;
  const uint32_t received = report.bytes - std::exchange(reported_received_bytes_, report.bytes);
  congestion_.Update({departures_[report.timed - first].sent_at, now - report.held_seconds, sent, received}, now);
  reported_sent_bytes_ += sent;
  departures_.erase(departures_.begin(), departures_.begin() + (report.newest - first) + 1);

  // A client sends too little to congest a link. The long round trips that it sees are the server's queue.
  if (end_ == End::kClient) return;
  sender_.SetParity(congestion_.loss(), congestion_.Padding(now));
  most_in_flight_ =
      std::max(kLeastInFlight, congestion_.PacingRate(now) * (congestion_.round_trip() + kCatchUpSeconds));
}

double DatagramChannel::ProbeTimeout() const {
  // The other end may read its datagrams only once for each picture or tick, which is allowed as much time again.
  return congestion_.longest_round_trip() + 2 * ArrivalLog::kReportDelay;
}

void DatagramChannel::RunTimers(double now) {
  // An eighth of a round trip allows for datagrams that are only reordered.
  if (now >= find_lost_at_.value_or(kNever)) find_lost_at_ = sender_.FindLost(1.125 * congestion_.round_trip(), now);
  if (now < probe_at_.value_or(kNever)) return;
  // The client may have gone for good. If it has not, it will speak first.
  if (end_ == End::kServer && is_broken()) return probe_at_.reset();
  sender_.Probe();
  probe_datagrams_ = 2;
  const double spacing = end_ == End::kClient ? kClientProbeSeconds : kServerProbeSeconds;
  probed_seconds_ += spacing;
  probe_at_ = now + (is_broken() ? kSlowProbeSeconds : spacing);
}

std::optional<double> DatagramChannel::payload_due_at() const {
  if (!sender_.has_payload()) return std::nullopt;
  if (probe_datagrams_ > 0) return -kNever;
  const bool has_room = static_cast<double>(sent_bytes_ - reported_sent_bytes_) < most_in_flight_;
  return has_room || !sender_.has_unacknowledged() ? std::optional(paced_until_) : std::nullopt;
}

std::optional<double> DatagramChannel::due_at() const {
  const double soonest = std::min({payload_due_at().value_or(kNever), arrivals_.due_at().value_or(kNever),
                                   find_lost_at_.value_or(kNever), probe_at_.value_or(kNever)});
  return soonest < kNever ? std::optional(soonest) : std::nullopt;
}

std::optional<std::string> DatagramChannel::TakeDatagram(double now) {
  RunTimers(now);
  Datagram datagram{connection_, next_number_};
  // A report that is due goes alone if it must, since a full segment leaves it no room.
  const bool has_payload = now >= payload_due_at().value_or(kNever);
  if (!has_payload && now < arrivals_.due_at().value_or(kNever)) return std::nullopt;
  if (has_payload) {
    sender_.Write(now, datagram);
    probe_datagrams_ = sender_.has_payload() ? std::max(probe_datagrams_ - 1, 0) : 0;
    if (!probe_at_) probe_at_ = now + ProbeTimeout();
  }

  if (arrivals_.has_news()) receiver_.Describe(datagram.report.emplace(arrivals_.MakeReport(now)));
  std::string bytes = WriteDatagram(datagram);
  if (bytes.size() > kLargestDatagram) {
    datagram.report.reset();
    bytes = WriteDatagram(datagram);
  }
  if (datagram.report) arrivals_.Reported();
  NoteDeparture(bytes.size(), now);
  return bytes;
}

void DatagramChannel::NoteDeparture(size_t size, double now) {
  ++next_number_;
  sent_bytes_ += size;
  departures_.push_back({now, sent_bytes_});
  if (departures_.size() > kMostDepartures) departures_.pop_front();
  if (end_ == End::kClient) return;

  // An owner that takes datagrams only once a tick must get all that have come due since its last.
  const double rate = congestion_.PacingRate(now);
  const double saved_seconds = is_paced_ ? kCatchUpSeconds : std::min(kBurstSeconds, kLargestBurst / rate);
  paced_until_ = std::max(paced_until_, now - saved_seconds) + static_cast<double>(size) / rate;
  is_paced_ = sender_.has_payload();
}

bool DatagramChannel::is_broken() const {
  return probed_seconds_ >= kBrokenSeconds || next_number_ > kLastDatagramNumber;
}

std::optional<double> DatagramChannel::Capacity(double now) const {
  const std::optional<double> capacity = congestion_.Capacity(now);
  return capacity ? std::optional(*capacity / sender_.overhead()) : std::nullopt;
}

}  // namespace posecast::wire
