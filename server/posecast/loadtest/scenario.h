#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/access/token.h"
#include "posecast/client/credentials.h"
#include "posecast/wire/interest.h"

namespace posecast::loadtest {

// The share of the whole load that is offered as time goes on.
class Ramp {
 public:
  // Each is SECONDS:SHARE, or SECONDS for the whole load. It starts from nothing, and holds its last share.
  static absl::StatusOr<Ramp> Parse(const std::vector<std::string>& points);

  double ShareAt(double seconds) const;
  std::string ToString() const;

 private:
  std::vector<std::pair<double, double>> points_;
};

struct Scenario {
  static constexpr int kMostWorlds = 1024;
  static constexpr int kMostCharacters = 200'000;
  static constexpr int kMostSubscribers = 10'000;

  // As a report shows it, without any secret.
  std::vector<std::pair<std::string, std::string>> Describe() const;

  // Returns the test's credentials with a token for that grant. It takes `token_key`.
  absl::StatusOr<Credentials> Mint(Grant grant) const;

  std::string target;  // Without one, it starts a server of its own.
  Credentials credentials;
  std::shared_ptr<const TokenKey> token_key;  // May be null.
  std::string graph;                          // A name, or a NAME.graph.json.
  std::vector<std::string> server_flags;      // For its own server.

  int worlds = 1;
  int characters = 1000;  // In each world, as are the next two.
  int subscribers = 20;
  int visible = 100;
  double tick_rate = 30;
  Encoding encoding = Encoding::kPoses;

  double warm_up = 2;  // Seconds.
  double seconds = 10;
  Ramp ramp;

  // Times a second.
  double command_rate = 10;  // For each character.
  double hit_rate = 30;      // In each world, as are the next two.
  double churn = 0;
  double disconnects = 0;

  double slow_readers = 0;  // The share of subscribers that read at half speed.
  int misbehaving = 0;      // Viewers in each world, besides its subscribers.
  uint32_t seed = 1;
};

}  // namespace posecast::loadtest
