// The limits that an operator can set on a server. docs/operations.md gives the flag of each.
#pragma once

#include <cstddef>

namespace posecast {

// A server's resource limits. A request that would exceed one is refused with RESOURCE_EXHAUSTED.
struct ServerLimits {
  size_t worlds = 1024;
  size_t characters = 1'000'000;            // The characters of all worlds together.
  size_t subscribers = 10'000;              // The streams of all worlds together.
  size_t request_bytes = size_t{64} << 20;  // The size of one request.
  size_t batch_entries = 250'000;           // The entries in the lists of one request.
  // The longest that one FindHits or Locate call may block its world. The default is a little less than the quarter of
  // a second that a world on its own clock can catch up on.
  double query_milliseconds = 200;
  // The rate limit on the calls of one token's subject, or of one connection if there is no subject.
  double calls_a_second = 50'000;
  double viewer_calls_a_second = 20;                // Replaces `calls_a_second` for viewers.
  double viewer_download_bytes_a_second = 8 << 20;  // Faster downloads are slowed, and not refused.
};

}  // namespace posecast
