#include "posecast/stream/viewers/ejections.h"

#include <algorithm>
#include <cmath>

#include "posecast/messages/call_metadata.h"

namespace posecast {
namespace {

// Moves or appends `id` to the end of `ids`, and drops the oldest id if the list is then too long.
void AddToken(uint64_t id, std::vector<uint64_t>& ids) {
  constexpr size_t kMostTokens = 64;
  std::erase(ids, id);
  ids.push_back(id);
  if (ids.size() > kMostTokens) ids.erase(ids.begin());
}

}  // namespace

bool Ejections::Admit(const std::string& name, const TokenStamp& token) {
  if (const auto ejected = by_name_.find(name); ejected != by_name_.end()) {
    auto& [seconds, tokens] = ejected->second;
    const bool is_rounded = token.issued_at == std::floor(token.issued_at);
    if (token.issued_at + (is_rounded ? 1 : 0) <= seconds || std::ranges::count(tokens, token.id) > 0) return false;

    // A token from a clock that is further ahead than was known may have been issued before the ejection.
    const auto fresh = fresh_.find(name);
    const double known_lead = fresh != fresh_.end() ? fresh->second.clock_lead : 0;
    if (token.issued_at > token.shown_at + known_lead + 1 && token.issued_at <= seconds + wire::kMostClockLead) {
      AddToken(token.id, tokens);
      return false;
    }
  }
  if (token.issued_at + 1 > token.shown_at) Remember(name, token);
  return true;
}

void Ejections::Remember(const std::string& name, const TokenStamp& token) {
  constexpr double kHour = 3600;
  if (token.shown_at > tidied_at_ + kHour) {
    tidied_at_ = token.shown_at;
    std::erase_if(fresh_, [&](const auto& entry) { return entry.second.last_shown_at + 24 * kHour < tidied_at_; });
  }
  FreshTokens& fresh = fresh_[name];
  fresh.clock_lead = std::max(fresh.clock_lead, token.issued_at - token.shown_at);
  fresh.last_shown_at = token.shown_at;
  AddToken(token.id, fresh.ids);
}

const Ejections::Ejection& Ejections::Eject(const std::string& name, double now) {
  const auto fresh = fresh_.find(name);
  return Add(name, fresh != fresh_.end() ? Ejection{now + fresh->second.clock_lead, fresh->second.ids} : Ejection{now});
}

const Ejections::Ejection& Ejections::Add(const std::string& name, const Ejection& ejection) {
  if (by_time_.size() >= kMost && !by_name_.contains(name))
    by_name_.erase(by_time_.extract(by_time_.begin()).value().second);
  Ejection& last = by_name_.try_emplace(name, Ejection{ejection.seconds}).first->second;
  by_time_.erase({last.seconds, name});
  last.seconds = std::max(last.seconds, ejection.seconds);
  by_time_.emplace(last.seconds, name);
  for (const uint64_t id : ejection.tokens) AddToken(id, last.tokens);
  return last;
}

}  // namespace posecast
