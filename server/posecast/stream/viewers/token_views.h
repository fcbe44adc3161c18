// Keeps a viewer from using a new token to see a past that was hidden from it.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posecast/wire/interest.h"

namespace posecast {

// Remembers since which tick each viewer has had the view of each of its tokens. A viewer cannot resume from before
// that, or a wider token would show it a past that was hidden at the time.
class TokenViews {
 public:
  // Notes the view of a token that a viewer has shown on that tick, and returns the tick since which the viewer has had
  // that view.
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

  // These records do not outlive a restart. So until this tick, an unknown viewer is taken to have always had the view
  // that it shows.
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
  static constexpr size_t kMostViews = 4;

  // A view that a viewer has shown, the last token that had it, and the tick since which the viewer has had it.
  struct Shown {
    std::optional<Interest> view;
    uint64_t token_id;
    uint64_t since;
  };
  // What is known of one viewer.
  struct Entry {
    std::vector<Shown> views;  // The last is the one that was shown last.
    uint64_t last_seen = 0;    // The last tick on which it was known to have a stream.
  };

  std::map<std::string, Entry> entries_;
  uint64_t trusting_until_ = 0;
};

}  // namespace posecast
