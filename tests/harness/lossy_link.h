// A model of a network that loses, repeats and reorders datagrams.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>

namespace posecast::test {

// Describes how bad a link of datagrams is. It is the same in both directions.
struct LossyConditions {
  double round_trip = 0;  // In seconds.
  double loss = 0;        // The share of datagrams that are lost.
  double burst = 1;       // The mean number of datagrams that are lost in a row. With 1, each is lost by itself.
  double jitter = 0;      // Each datagram is delayed by up to this many seconds more, which reorders them.
  double repeats = 0;     // The share of datagrams that arrive twice.
  double bytes_per_second = 1e12;
  double queue_seconds = 1;  // A datagram that would wait longer than this for the link is dropped.
};

// Carries datagrams one way. Times are in seconds on any one clock.
class LossyLink {
 public:
  LossyLink(const LossyConditions& initial, uint32_t seed) : conditions(initial), random_(seed) {}

  void Send(const std::string& datagram, double now) {
    sent_bytes += datagram.size();
    largest = std::max(largest, datagram.size());
    if (free_at_ - now > conditions.queue_seconds) return;
    free_at_ = std::max(free_at_, now) + static_cast<double>(datagram.size()) / conditions.bytes_per_second;
    if (IsLost()) return;
    for (int copies = Chance() < conditions.repeats ? 2 : 1; copies > 0; --copies)
      in_flight_.emplace(free_at_ + conditions.round_trip / 2 + conditions.jitter * Chance(), datagram);
  }

  // Returns the next datagram that has arrived by `now`, if any has.
  std::optional<std::string> Take(double now) {
    if (in_flight_.empty() || in_flight_.begin()->first > now) return std::nullopt;
    return std::move(in_flight_.extract(in_flight_.begin()).mapped());
  }

  // Returns when the next datagram arrives, or `never` if that is sooner.
  double NextArrival(double never) const {
    return in_flight_.empty() ? never : std::min(never, in_flight_.begin()->first);
  }

  LossyConditions conditions;
  uint64_t sent_bytes = 0;  // The total size of all that has been sent, whether or not it has arrived.
  size_t largest = 0;       // The size of the largest datagram.

 private:
  double Chance() { return std::uniform_real_distribution(0.0, 1.0)(random_); }

  // Bursts follow Gilbert's model, in which the link switches between a good state and one that loses everything.
  bool IsLost() {
    const auto [loss, burst] = std::pair(conditions.loss, conditions.burst);
    if (burst <= 1 || loss >= 1) return Chance() < loss;
    return is_in_burst_ = Chance() < (is_in_burst_ ? 1 - 1 / burst : loss / (1 - loss) / burst);
  }

  std::mt19937 random_;
  bool is_in_burst_ = false;
  double free_at_ = 0;  // When the link has finished sending all earlier datagrams.
  std::multimap<double, std::string> in_flight_;
};

}  // namespace posecast::test
