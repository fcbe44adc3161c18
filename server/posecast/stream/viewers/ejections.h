// Keeps ejected subscribers from coming back with the tokens that they had.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "posecast/stream/ticket.h"

namespace posecast {

// Bars the tokens that a world's ejected subscribers had. Past its limit, it forgets the earliest ejections.
//
// A token's time alone cannot tell whether it came before an ejection: it may be rounded down to a second, and its
// minter's clock may be ahead. So the tokens that were shown soon after they were issued are barred by their ids, and
// those tokens also tell how far ahead that clock is.
class Ejections {
 public:
  static constexpr size_t kMost = 100'000;  // The most ejections that it remembers.

  // What bars one name's tokens.
  struct Ejection {
    // When the name was last ejected, in seconds since 1970 on the minter's clock, as far as that is known.
    double seconds = 0;
    std::vector<uint64_t> tokens;  // The ids of tokens that are barred whatever their times say.
  };

  // Returns whether the token may subscribe by that name, and remembers it if so.
  bool Admit(const std::string& name, const TokenStamp& token);
  // Bars the name's tokens from before `now`, which is on the server's clock. Returns the ejection, which Add takes to
  // bring it back after a restart.
  const Ejection& Eject(const std::string& name, double now);
  // Merges an ejection into that name's, and returns the result.
  const Ejection& Add(const std::string& name, const Ejection& ejection);

  const std::map<std::string, Ejection>& by_name() const { return by_name_; }

 private:
  // The tokens that one name has shown soon after they were issued.
  struct FreshTokens {
    double clock_lead = 0;  // The most seconds by which their minter's clock has been seen to be ahead.
    double last_shown_at = 0;
    std::vector<uint64_t> ids;
  };

  // Adds the token to `fresh_`, and now and then forgets the names that have shown none for a day.
  void Remember(const std::string& name, const TokenStamp& token);

  std::map<std::string, Ejection> by_name_;
  std::set<std::pair<double, std::string>> by_time_;
  std::map<std::string, FreshTokens> fresh_;
  double tidied_at_ = 0;
};

}  // namespace posecast
