// The object behind a `posecast_player`.
#pragma once

#include <optional>
#include <string>

#include "posecast/c/player.h"
#include "posecast/c/viewer/viewer.h"

struct posecast_player final : posecast::c::Viewer {  // NOLINT(readability-identifier-naming)
  posecast_player(const posecast::PlayerOptions& options, const posecast::c::Axes& axes) : Viewer(axes), own(options) {}

  posecast::Player& player() override { return own; }

  posecast::Player own;
  std::string outgoing;                  // The last message that was taken, which the caller has a pointer into.
  std::optional<std::string> udp_offer;  // The same for the last offer of UDP.
};
