// The settings of a load test: which server to test, and with what load. docs/load-tests.md describes each setting.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/access/token.h"
#include "posecast/client/credentials.h"
#include "posecast/demo/stream_transport.h"
#include "posecast/wire/interest.h"

namespace posecast::loadtest {

// A schedule of the fraction of the full load to apply over time. An empty ramp applies the full load from the start.
class Ramp {
 public:
  // Parses points of the form SECONDS:SHARE, or just SECONDS for the full load. The ramp starts at 0, interpolates
  // linearly between the points, and then holds its last share.
  static absl::StatusOr<Ramp> Parse(const std::vector<std::string>& points);

  // Returns the fraction of the full load, from 0 to 1, at `seconds` after the warm-up.
  double ShareAt(double seconds) const;
  std::string ToString() const;

 private:
  std::vector<std::pair<double, double>> points_;  // Seconds and shares, in order of time.
};

// All the settings of one run.
struct Scenario {
  static constexpr int kMostWorlds = 1024;
  static constexpr int kMostCharacters = 200'000;
  static constexpr int kMostSubscribers = 10'000;

  // Returns the name and the value of each setting for a report. No secret is among them.
  std::vector<std::pair<std::string, std::string>> Describe() const;

  // Returns the test's credentials with a newly signed token for `grant`, which outlasts the test. `token_key` must be
  // set.
  absl::StatusOr<Credentials> Mint(Grant grant) const;

  std::string target;     // The server's address. If it is empty, the test starts its own server.
  std::string websocket;  // The target's WebSocket address, if that transport is under test.
  Credentials credentials;
  std::shared_ptr<const TokenKey> token_key;  // The key that signs the server's tokens. It may be null.
  std::string graph;                          // A graph's name, or the path of a NAME.graph.json.
  std::vector<std::string> server_flags;      // More flags for the test's own server.

  int worlds = 1;
  int characters = 1000;  // Characters in each world.
  int subscribers = 20;   // Subscribers of each world.
  int visible = 100;      // How many of the nearest characters each subscriber follows.
  double tick_rate = 30;
  Encoding encoding = Encoding::kPoses;
  StreamTransport transport = StreamTransport::kGrpc;  // What carries the subscribers' streams.

  double warm_up = 2;   // Seconds of load before the timing starts.
  double seconds = 10;  // Seconds that are timed.
  Ramp ramp;

  double command_rate = 10;  // Times a second that each character gets commands.
  double hit_rate = 30;      // Rewound ray casts per second, in each world.
  double churn = 0;          // Characters replaced per second, in each world.
  double disconnects = 0;    // Connections dropped per second, in each world.

  double slow_readers = 0;  // The share of subscribers that read at half speed.
  int misbehaving = 0;      // Abusive clients (MisbehavingViewer) in each world, besides its subscribers.
  uint32_t seed = 1;
};

}  // namespace posecast::loadtest
