// Keeps ejected subscribers from coming back with the tokens that they had.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "posecast/stream/ticket.h"

namespace posecast {

// A ban list of the tokens that were issued to a subscriber before it was ejected from a world. When the list is full,
// the oldest ejection is dropped.
//
// A token's issue time alone cannot prove that it predates an ejection: the time may be rounded down to a second, and
// the issuer's clock may be ahead. So *fresh* tokens, which were presented soon after being issued, are also banned by
// id. They reveal how far ahead the issuer's clock is, too.
class Ejections {
 public:
  static constexpr size_t kMost = 100'000;  // The most ejections that it remembers.

  // The ban on one subscriber name's tokens.
  struct Ejection {
    // When the name was last ejected, in seconds since 1970 on the issuer's clock, as far as that is known.
    double seconds = 0;
    std::vector<uint64_t> tokens;  // The ids of tokens that are banned whatever their issue times.
  };

  // Returns whether `token` may subscribe as `name`. A fresh token is remembered, so that a later Eject can ban it.
  bool Admit(const std::string& name, const TokenStamp& token);
  // Bans the tokens issued to `name` before `now`, which is on the server's clock. Returns the ejection, which can be
  // saved and passed to Add after a restart.
  const Ejection& Eject(const std::string& name, double now);
  // Merges `ejection` into the existing one for `name`, if any, and returns the result.
  const Ejection& Add(const std::string& name, const Ejection& ejection);

  const std::map<std::string, Ejection>& by_name() const { return by_name_; }

 private:
  // The fresh tokens that one subscriber name has presented.
  struct FreshTokens {
    double clock_lead = 0;  // The most seconds by which their issuer's clock has been seen to be ahead.
    double last_shown_at = 0;
    std::vector<uint64_t> ids;
  };

  // Adds `token` to `fresh_`. At most once an hour, it also drops the names that have presented none for a day.
  void Remember(const std::string& name, const TokenStamp& token);

  std::map<std::string, Ejection> by_name_;
  std::set<std::pair<double, std::string>> by_time_;  // The ejected names, oldest ejection first.
  std::map<std::string, FreshTokens> fresh_;
  double tidied_at_ = 0;  // When stale names were last dropped from `fresh_`.
};

}  // namespace posecast
