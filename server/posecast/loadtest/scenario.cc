#include "posecast/loadtest/scenario.h"

#include <array>

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"

namespace posecast::loadtest {

absl::StatusOr<Ramp> Ramp::Parse(const std::vector<std::string>& points) {
  Ramp ramp;
  for (const std::string& point : points) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(point, absl::MaxSplits(':', 1));
    double seconds = 0;
    double share = 1;
    if (!absl::SimpleAtod(parts.first, &seconds) || (point != parts.first && !absl::SimpleAtod(parts.second, &share)) ||
        !(seconds >= 0 && seconds <= 1e6 && share >= 0 && share <= 1) ||
        (!ramp.points_.empty() && seconds <= ramp.points_.back().first)) {
      return absl::InvalidArgumentError(fmt::format(
          "a ramp's points are SECONDS:SHARE, with rising times and shares of 0 to 1; {} is not", Quoted(point)));
    }
    ramp.points_.emplace_back(seconds, share);
  }
  return ramp;
}

double Ramp::ShareAt(double seconds) const {
  if (points_.empty()) return 1;
  seconds = std::max(seconds, 0.0);
  std::pair<double, double> last;
  for (const auto& [time, share] : points_) {
    if (seconds < time) return last.second + (share - last.second) * (seconds - last.first) / (time - last.first);
    last = {time, share};
  }
  return last.second;
}

std::string Ramp::ToString() const {
  return points_.empty() ? "none" : absl::StrJoin(points_, ",", absl::PairFormatter(":"));
}

std::vector<std::pair<std::string, std::string>> Scenario::Describe() const {
  constexpr std::array kEncodings = {"plain", "poses", "recipes"};
  return {{"target", target.empty() ? "its own server" : target},
          {"graph", graph},
          {"worlds", fmt::to_string(worlds)},
          {"characters", fmt::to_string(characters)},
          {"subscribers", fmt::to_string(subscribers)},
          {"visible", fmt::to_string(visible)},
          {"tick_rate", fmt::to_string(tick_rate)},
          {"via", kEncodings[static_cast<size_t>(encoding) - 1]},
          {"transport", NameOf(transport)},
          {"seconds", fmt::to_string(seconds)},
          {"ramp", ramp.ToString()},
          {"command_rate", fmt::to_string(command_rate)},
          {"hit_rate", fmt::to_string(hit_rate)},
          {"churn", fmt::to_string(churn)},
          {"disconnects", fmt::to_string(disconnects)},
          {"slow_readers", fmt::to_string(slow_readers)},
          {"misbehaving", fmt::to_string(misbehaving)},
          {"seed", fmt::to_string(seed)}};
}

absl::StatusOr<Credentials> Scenario::Mint(Grant grant) const {
  POSECAST_ASSERT(token_key != nullptr);
  constexpr double kSpareSeconds = 3600;
  grant.issued_at = WallSeconds();
  grant.expires_at = *grant.issued_at + warm_up + seconds + kSpareSeconds;
  Credentials minted = credentials;
  POSECAST_ASSIGN(minted.token, MintToken(grant, *token_key));
  return minted;
}

}  // namespace posecast::loadtest
