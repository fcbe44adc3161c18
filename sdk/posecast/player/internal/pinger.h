// Pings the server, to notice a connection that has died in silence and to measure the round trip.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

namespace posecast::internal {

// The pings of one connection. Times are in seconds on the player's clock. It is not thread-safe.
class Pinger {
 public:
  // Notes that a message has arrived. `pong` is the ping that it answers, or 0.
  void Heard(uint32_t pong, double now);
  // Returns whether to send a ping now. A connection is pinged when it has been quiet, and with `measures` regularly.
  bool IsDue(bool measures, double now) const;
  // Notes that a ping is being sent, and returns its number.
  uint32_t Send(double now);

  // Returns whether nothing at all has arrived for so long since a ping that the connection must be dead.
  bool IsDead(double now) const;
  // Returns the shortest of the last few round trips, or nothing before the first.
  std::optional<double> round_trip() const;

 private:
  double heard_at_ = 0;
  double sent_at_ = 0;
  uint32_t last_ping_ = 0;
  bool is_waiting_ = false;  // Whether the last ping has not been answered.
  std::deque<double> round_trips_;
};

}  // namespace posecast::internal
