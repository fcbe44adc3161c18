#pragma once

#include <atomic>
#include <cmath>
#include <string>

#include "posecast/client/control.h"
#include "posecast/loadtest/beat.h"
#include "posecast/loadtest/scenario.h"
#include "posecast/loadtest/tally.h"

namespace posecast::loadtest {

// What those who load one world share.
struct Site {
  // Characters stand on a square, this far apart.
  static constexpr double kSpacing = 3;

  // The part of `whole` that the ramp calls for now.
  size_t Ramped(int whole) const { return std::lround(whole * scenario.ramp.ShareAt(Now() - measuring_from)); }
  int side() const { return static_cast<int>(std::ceil(std::sqrt(scenario.characters))); }
  glm::dvec3 HomeOf(size_t place) const { return kSpacing * glm::dvec3(place % side(), 0, place / side()); }

  // With a key for tokens, a subscriber is a viewer of that name. Otherwise it has the test's own credentials.
  absl::StatusOr<Credentials> CredentialsOf(const std::string& name) const {
    return scenario.token_key != nullptr ? scenario.Mint({Role::kViewer, {world}, name}) : scenario.credentials;
  }

  const Scenario& scenario;
  const std::string address;
  const std::string world;
  const uint32_t seed;
  Tally& tally;
  const std::atomic<double>& measuring_from;
  // It waits out a server's restart.
  const ControlClient control =
      ControlClient(address, {.credentials = scenario.credentials, .retry_seconds = 10}).RoutedBy(world);
};

}  // namespace posecast::loadtest
