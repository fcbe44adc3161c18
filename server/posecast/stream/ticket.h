// What a broadcast needs to know of a subscriber's access token, once the server has verified it.
#pragma once

#include <cstdint>
#include <optional>

#include "posecast/wire/interest.h"

namespace posecast {

// Identifies a token, and says when it was issued and when it was presented. Times are seconds since 1970.
struct TokenStamp {
  uint64_t id = 0;
  double issued_at = 0;  // The time on the issuer's clock, often in whole seconds.
  double shown_at = 0;   // The time on the server's clock.
};

// The restrictions that a subscriber's token puts on it. An empty ticket stands for a trusted subscriber.
struct Ticket {
  // Only a viewer has this. A viewer is not trusted: its token can be banned, and the work that it causes is bounded.
  std::optional<TokenStamp> viewer;
  std::optional<Interest> view;  // The most that the subscriber may see. Its ids must be sorted.
};

}  // namespace posecast
