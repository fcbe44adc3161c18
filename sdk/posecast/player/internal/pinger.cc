#include "posecast/player/internal/pinger.h"

#include <algorithm>

namespace posecast::internal {
namespace {

constexpr double kQuietSeconds = 2;    // A connection is pinged after it has been quiet for this long.
constexpr double kPongSeconds = 5;     // It is dead if it then stays quiet for this long.
constexpr double kMeasureSeconds = 1;  // The time between pings that measure the round trip.
constexpr size_t kKeptRoundTrips = 4;

}  // namespace

void Pinger::Heard(uint32_t pong, double now) {
  heard_at_ = now;
  if (!is_waiting_ || pong != last_ping_) return;
  is_waiting_ = false;
  round_trips_.push_back(now - sent_at_);
  if (round_trips_.size() > kKeptRoundTrips) round_trips_.pop_front();
}

bool Pinger::IsDue(bool measures, double now) const {
  if (is_waiting_) return false;
  return now >= heard_at_ + kQuietSeconds || (measures && (last_ping_ == 0 || now >= sent_at_ + kMeasureSeconds));
}

uint32_t Pinger::Send(double now) {
  is_waiting_ = true;
  sent_at_ = now;
  return ++last_ping_;
}

bool Pinger::IsDead(double now) const { return is_waiting_ && now >= std::max(sent_at_, heard_at_) + kPongSeconds; }

std::optional<double> Pinger::round_trip() const {
  return round_trips_.empty() ? std::nullopt : std::optional(std::ranges::min(round_trips_));
}

}  // namespace posecast::internal
