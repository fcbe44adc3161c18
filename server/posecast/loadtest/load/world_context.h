// The state that all the parts of one world's load share.
#pragma once

#include <atomic>
#include <cmath>
#include <string>

#include "posecast/client/control.h"
#include "posecast/loadtest/load/periodic_thread.h"
#include "posecast/loadtest/metrics/recorder.h"
#include "posecast/loadtest/scenario.h"

namespace posecast::loadtest {

// Holds what the game, the clients and the verifier of one world all need: the settings, the world's name and address,
// and where to record measurements. Any thread may use it.
struct WorldContext {
  // Characters stand on a square grid, this many metres apart.
  static constexpr double kSpacing = 3;

  // Returns `whole` scaled by the scenario's ramp at the current time.
  size_t Ramped(int whole) const { return std::lround(whole * scenario.ramp.ShareAt(Now() - measuring_from)); }
  // Returns how many characters stand along one side of the grid.
  int grid_side() const { return static_cast<int>(std::ceil(std::sqrt(scenario.characters))); }
  // Returns the grid position of the character at `index`.
  glm::dvec3 HomeOf(size_t index) const { return kSpacing * glm::dvec3(index % grid_side(), 0, index / grid_side()); }

  // Returns a subscriber's credentials: a viewer's token for `name` if the test can sign tokens, and otherwise the
  // test's own credentials.
  absl::StatusOr<Credentials> CredentialsOf(const std::string& name) const {
    return scenario.token_key != nullptr ? scenario.Mint({Role::kViewer, {world}, name}) : scenario.credentials;
  }

  const Scenario& scenario;
  const std::string address;         // The server's gRPC address.
  const std::string stream_address;  // Where subscribers connect, over the scenario's transport.
  const std::string world;           // The world's name.
  const uint32_t seed;
  MetricRecorder& recorder;
  const std::atomic<double>& measuring_from;  // When the warm-up ended, or infinity until it has.
  // The client for calls to this world. It retries for long enough to wait out a server's restart.
  const ControlClient control =
      ControlClient(address, {.credentials = scenario.credentials, .retry_seconds = 10}).RoutedBy(world);
};

}  // namespace posecast::loadtest
