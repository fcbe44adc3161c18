// Keeps a viewer from using a new token to see a past that was hidden from it.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posecast/wire/interest.h"

namespace posecast {

// Records the tick at which each viewer gained each *view*: the Interest in a token that limits what its bearer may
// see. A viewer may not resume from before that tick, or a wider token would reveal events that were hidden at the
// time.
class TokenViews {
 public:
  // Records that the viewer `name` presented a token with `view` on `tick`. Returns the tick since which the viewer has
  // had `view`, which is the earliest that it may resume from.
  uint64_t Note(const std::string& name, uint64_t token_id, const std::optional<Interest>& view, uint64_t tick) {
    Entry& entry = entries_[name];
    entry.last_seen = tick;
    std::vector<Shown>& views = entry.views;
    uint64_t since = views.empty() && tick <= trusting_until_ ? 0 : tick;
    if (const auto known = std::ranges::find(views, view, &Shown::view); known != views.end()) {
      // A new token may give back a view that the game had taken away in between.
      if (known + 1 == views.end() || known->token_id == token_id) since = known->since;
      views.erase(known);
    }
    if (views.size() == kMostViews) views.erase(views.begin());
    views.push_back({view, token_id, since});
    return since;
  }

  // Sets a grace period for after a restart, which loses these records. Until `tick`, an unknown viewer is assumed to
  // have always had the view that it presents.
  void TrustUntil(uint64_t tick) { trusting_until_ = tick; }

  // Forgets the viewers that have had no stream for at least `kept_ticks`. Call it at least that often.
  // `has_streams(name)` tells whether a viewer has one now.
  void ForgetIdle(uint64_t tick, uint64_t kept_ticks, const auto& has_streams) {
    for (auto& [name, entry] : entries_) {
      if (has_streams(name)) entry.last_seen = tick;
    }
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_seen + 2 * kept_ticks < tick; });
  }

 private:
  static constexpr size_t kMostViews = 4;  // The most views that are remembered for one viewer.

  // A view that a viewer has presented, the last token that had it, and the tick since which the viewer has had it.
  struct Shown {
    std::optional<Interest> view;
    uint64_t token_id;
    uint64_t since;
  };
  // What is known of one viewer.
  struct Entry {
    std::vector<Shown> views;  // The most recently presented is last.
    uint64_t last_seen = 0;    // The last tick on which it was known to have a stream.
  };

  std::map<std::string, Entry> entries_;
  uint64_t trusting_until_ = 0;
};

}  // namespace posecast
