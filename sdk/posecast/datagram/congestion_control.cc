#include "posecast/datagram/congestion_control.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "posecast/wire/delivery.h"

namespace posecast::wire {
namespace {

// A round trip is long if it is this much above the base, beyond the link's jitter.
constexpr double kQueueSeconds = 0.015;
// Long round trips mean congestion once they have lasted for kPatienceSeconds, and have grown by kGrowthSeconds.
constexpr double kPatienceSeconds = 0.1;
constexpr double kGrowthSeconds = 0.015;
// A queue grows gradually, while a new route takes one step in each direction.
constexpr int kLeastRises = 2;
// A queue that is full cannot grow. So after a back-off, a round trip that stays long for this many seconds also means
// congestion.
constexpr double kStandingSeconds = 0.5;
// A round trip that stays long for this many seconds, and does not grow, is that of a new route.
constexpr double kNewRouteSeconds = 2;
constexpr double kMostJitterSeconds = 0.1;

// Loss is averaged over about this many bytes. The prior keeps the first few datagrams from counting for too much.
constexpr double kLossMemoryBytes = 600'000;
constexpr double kLossPriorBytes = 30'000;
// Loss means congestion if it is above kHeavyLoss by more than bursts explain. That margin is 1 after kHeavyLossBytes,
// and shrinks with the square root of the bytes.
constexpr double kHeavyLoss = 0.25;
constexpr double kHeavyLossBytes = 9000;
constexpr double kLeastJudgedBytes = 100'000;
// A link is clean if it has lost less than kCleanLoss of its bytes since the sender backed off. If a clean link loses
// kProbeLossBytes while the sender is trying a higher rate, that rate is too high.
constexpr double kCleanLoss = 0.002;
constexpr double kProbeLossBytes = 4000;

constexpr double kRatePeriodSeconds = 0.1;
constexpr double kPeakDecay = 0.95;           // The share of the peak rate that is kept from one period to the next.
constexpr double kFirstPacingRate = 500'000;  // In bytes a second, as are the next two.
constexpr double kLeastCapacity = 8000;
constexpr double kBackOffShare = 0.85;  // The share of the measured rate to send at after congestion.
constexpr double kMostPadding = 0.4;
// After congestion, the limit takes this long to double. It is quicker if the first sign was heavy loss, since a link
// that drops bursts is idle between them, and so carries more than has arrived.
constexpr double kDoublingSeconds = 20;
constexpr double kQuickDoublingSeconds = 2;
constexpr double kRecoveredAge = 4;  // After this many times as long, the link counts as unlimited again.

}  // namespace

void CongestionControl::Update(const Feedback& feedback, double now) {
  const double sample = std::max(feedback.arrived_at - feedback.sent_at, 0.0);
  MeasureRoundTrip(sample);
  received_bytes_ += feedback.received_bytes;
  const Mark present{now, received_bytes_, sample};
  if (!period_start_) period_start_ = present;
  if (now - period_start_->time >= kRatePeriodSeconds) {
    rate_ = std::max(RateBetween(*period_start_, present), kPeakDecay * rate_);
    period_start_ = present;
  }
  // What was sent before the sender backed off says nothing of whether that was enough. A report counts all the bytes
  // since the one before it.
  const double counted_from = std::exchange(last_sent_at_, feedback.sent_at);
  if (backed_off_at_ && counted_from <= *backed_off_at_) return;

  const auto sent = static_cast<double>(feedback.sent_bytes);
  const double kept = std::exp(-sent / kLossMemoryBytes);
  recent_sent_ = kept * recent_sent_ + sent;
  recent_lost_ = kept * recent_lost_ + sent - static_cast<double>(feedback.received_bytes);
  if (IsLossHeavy()) return BackOff(rate_, Limit(now) ? kDoublingSeconds : kQuickDoublingSeconds, now);
  if (HasProbeCausedLoss(now)) return BackOff(rate_, kDoublingSeconds, now);
  WatchQueue(present);
}

bool CongestionControl::IsLossHeavy() const {
  return recent_sent_ > kLeastJudgedBytes &&
         recent_lost_ > kHeavyLoss * recent_sent_ + std::sqrt(kHeavyLossBytes * recent_sent_);
}

bool CongestionControl::IsProbing(double now) const { return Limit(now).value_or(0) > backed_off_to_ / kBackOffShare; }

bool CongestionControl::HasProbeCausedLoss(double now) {
  if (!IsProbing(now)) {
    lost_before_probe_ = recent_lost_;
    was_clean_before_probe_ = loss() < kCleanLoss;
    return false;
  }
  return was_clean_before_probe_ && recent_lost_ > lost_before_probe_ + kProbeLossBytes;
}

void CongestionControl::MeasureRoundTrip(double sample) {
  if (!base_round_trip_) {
    round_trip_ = last_sample_ = sample;
    deviation_ = sample / 4;
  }
  base_round_trip_ = std::min(sample, base_round_trip_.value_or(sample));
  deviation_ += (std::abs(sample - round_trip_) - deviation_) / 4;
  round_trip_ += (sample - round_trip_) / 8;
  jitter_ += (std::clamp(std::exchange(last_sample_, sample) - sample, 0.0, kMostJitterSeconds) - jitter_) / 16;
}

double CongestionControl::RateBetween(const Mark& earlier, const Mark& later) {
  return static_cast<double>(later.received_bytes - earlier.received_bytes) / (later.time - earlier.time);
}

void CongestionControl::WatchQueue(const Mark& present) {
  const double noise = (IsProbing(present.time) ? 2 : 4) * jitter_;
  // The base may be that of a small datagram, or from a time when the link was faster.
  const double sending = Limit(present.time) ? kLargestDatagram * kBackOffShare / backed_off_to_ : 0;
  if (present.round_trip < base_round_trip_.value_or(0) + sending + kQueueSeconds + noise) {
    has_stood_ = false;
    return queue_start_.reset();
  }
  if (!queue_start_) {
    queue_start_ = present;
    risen_to_ = present.round_trip;
    rises_ = 0;
  } else if (present.round_trip > risen_to_ + kGrowthSeconds / kLeastRises) {
    risen_to_ = present.round_trip;
    ++rises_;
  }
  const double seconds = present.time - queue_start_->time;
  const bool has_grown =
      rises_ >= kLeastRises && present.round_trip > queue_start_->round_trip + kGrowthSeconds + noise;
  const bool stands = seconds >= kStandingSeconds && Limit(present.time) && !std::exchange(has_stood_, true);
  if (stands || (seconds >= kPatienceSeconds && (has_grown || (rises_ > 0 && IsProbing(present.time))))) {
    // The link has been busy for all that time, so what has arrived is all that it carries.
    BackOff(RateBetween(*queue_start_, present), kDoublingSeconds, present.time);
  } else if (seconds >= kNewRouteSeconds) {
    base_round_trip_ = present.round_trip;
  }
}

void CongestionControl::BackOff(double rate, double doubling_seconds, double now) {
  doubling_seconds_ = doubling_seconds;
  backed_off_to_ = std::max(kBackOffShare * rate, kLeastCapacity);
  backed_off_at_ = now;
  queue_start_.reset();
  // The congestion may have caused the recent loss, and parity would only add to it.
  recent_sent_ = recent_lost_ = 0;
}

double CongestionControl::loss() const { return std::max(recent_lost_, 0.0) / (recent_sent_ + kLossPriorBytes); }

// The limit rises slowly while it is near the rate that congested the link, and then faster.
std::optional<double> CongestionControl::Limit(double now) const {
  if (!backed_off_at_) return std::nullopt;
  const double age = (now - *backed_off_at_) / doubling_seconds_;
  if (age > kRecoveredAge) return std::nullopt;
  return backed_off_to_ * (1 + age * age * std::max(age, 1.0));
}

std::optional<double> CongestionControl::Capacity(double now) const {
  const std::optional<double> limit = Limit(now);
  return limit ? std::optional(std::max(*limit / (1 + kMostPadding), backed_off_to_)) : std::nullopt;
}

// A stream that takes under half of the limit is not held back by it, and has nothing to find out.
double CongestionControl::Padding(double now) const {
  const std::optional<double> limit = Limit(now);
  return limit && 2 * rate_ > *limit ? std::min(*limit / backed_off_to_ - 1, kMostPadding) : 0;
}

double CongestionControl::PacingRate(double now) const {
  const std::optional<double> limit = Limit(now);
  return limit ? 1.2 * *limit : std::max(kFirstPacingRate, 3 * rate_);
}

}  // namespace posecast::wire
