// How the sender of datagrams reads a link's round trips.
#include <gtest/gtest.h>

#include "posecast/datagram/congestion_control.h"

namespace posecast::wire {
namespace {

// Gives a CongestionControl a report every 20 ms, from a link that loses nothing.
struct ReportingLink {
  // Reports for `seconds`, in which the round trip moves evenly from `from` to `to`.
  void Run(double seconds, uint64_t bytes_per_second, double from, double to) {
    for (const double start = now; now < start + seconds;) {
      now += 0.02;
      const double round_trip = from + (to - from) * (now - start) / seconds;
      control.Update({now - round_trip, now, bytes_per_second / 50, bytes_per_second / 50}, now);
    }
  }
  double capacity() const { return control.Capacity(now).value_or(0); }

  CongestionControl control;
  double now = 0;
};

TEST(CongestionControl, AQueueThatStandsAfterCongestionSlowsTheSenderOnlyOnce) {
  ReportingLink link;
  link.Run(3, 100'000, 0.1, 0.1);
  link.Run(0.3, 100'000, 0.1, 0.15);
  EXPECT_NEAR(link.capacity(), 85'000, 1);

  link.Run(1, 80'000, 0.15, 0.15);
  EXPECT_NEAR(link.capacity(), 68'000, 1);

  // The second back-off has not shortened the round trip either, so the sender takes it for a longer route.
  link.Run(5, 68'000, 0.15, 0.15);
  EXPECT_NEAR(link.capacity(), 68'000, 1);
}

}  // namespace
}  // namespace posecast::wire
