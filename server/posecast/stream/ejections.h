#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace posecast {

// Tells one token from another, and says when it was issued and when it was shown. Times are seconds since 1970.
struct TokenStamp {
  uint64_t id = 0;
  double issued_at = 0;  // On its minter's clock, and often in whole seconds.
  double shown_at = 0;   // On the server's clock.
};

// Bars the tokens that a world's ejected subscribers had. Past its limit, it forgets the earliest ejections.
//
// A token's time alone cannot tell whether it came before an ejection: it may be rounded down to a second, and its
// minter's clock may be ahead. So the tokens that were shown soon after they were issued are barred by their ids, and
// those tokens also tell how far ahead that clock is.
class Ejections {
 public:
  static constexpr size_t kMost = 100'000;

  struct Ejection {
    double seconds = 0;  // On the minter's clock, as far as that is known.
    std::vector<uint64_t> tokens;
  };

  // Returns whether the token may subscribe by that name, and remembers it if so.
  bool Admit(const std::string& name, const TokenStamp& token);
  // Returns the ejection, which Add takes to bring it back after a restart.
  const Ejection& Eject(const std::string& name, double now);
  const Ejection& Add(const std::string& name, const Ejection& ejection);

  const std::map<std::string, Ejection>& by_name() const { return by_name_; }

 private:
  struct FreshTokens {
    double clock_lead = 0;
    double last_shown_at = 0;
    std::vector<uint64_t> ids;
  };

  void Remember(const std::string& name, const TokenStamp& token);

  std::map<std::string, Ejection> by_name_;
  std::set<std::pair<double, std::string>> by_time_;
  std::map<std::string, FreshTokens> fresh_;
  double tidied_at_ = 0;
};

}  // namespace posecast
