// A model of a slow or unsteady network.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

namespace posecast::test {

// Describes how bad a network is. All its members are in seconds.
struct NetworkConditions {
  double round_trip = 0;
  double jitter = 0;       // A round trip is up to this much longer or shorter.
  double stall = 0;        // How long each stall lasts. Nothing arrives during one.
  double stall_every = 5;  // The time from one stall to the next.
};

// Computes the arrival times of messages that are sent one way over a simulated link. They keep their order, as in TCP.
class ArrivalClock {
 public:
  ArrivalClock(const NetworkConditions& link, uint32_t seed) : link_(link), random_(seed) {}

  // Returns the arrival time of the next message, which is sent at the time `sent`.
  double ArrivalOf(double sent) {
    const double due =
        sent + (link_.round_trip + link_.jitter * std::uniform_real_distribution(-1.0, 1.0)(random_)) / 2;
    const double to_end_of_period = link_.stall_every - std::fmod(due, link_.stall_every);
    last_ = std::max(last_, to_end_of_period < link_.stall ? due + to_end_of_period : due);
    return last_;
  }

 private:
  NetworkConditions link_;
  std::mt19937 random_;
  double last_ = 0;  // The arrival time of the previous message.
};

}  // namespace posecast::test
