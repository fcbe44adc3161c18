#pragma once

#include <map>
#include <optional>
#include <string>

#include "posecast/wire/interest.h"

namespace posecast {

// Remembers since which tick each viewer has had the view of its present token. A viewer cannot resume from before
// that, or a wider token would show it a past that was hidden at the time.
class TokenViews {
 public:
  // Notes the view of a token that a viewer has shown on that tick, and returns since when it has had that view.
  uint64_t Note(const std::string& name, const std::optional<Interest>& view, uint64_t tick) {
    Entry& entry = entries_.try_emplace(name, Entry{view, tick <= trusting_until_ ? 0 : tick}).first->second;
    if (entry.view != view) entry = {view, tick};
    entry.last_seen = tick;
    return entry.since;
  }

  // Views do not outlive a restart. So until this tick, a viewer that is not known has always had the view it shows.
  void TrustUntil(uint64_t tick) { trusting_until_ = tick; }

  // Forgets the viewers that have had no stream for `kept_ticks`. Call it at least that often.
  void Tidy(uint64_t tick, uint64_t kept_ticks, const auto& has_streams) {
    for (auto& [name, entry] : entries_) {
      if (has_streams(name)) entry.last_seen = tick;
    }
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_seen + 2 * kept_ticks < tick; });
  }

 private:
  struct Entry {
    std::optional<Interest> view;
    uint64_t since;
    uint64_t last_seen = 0;
  };

  std::map<std::string, Entry> entries_;
  uint64_t trusting_until_ = 0;
};

}  // namespace posecast
