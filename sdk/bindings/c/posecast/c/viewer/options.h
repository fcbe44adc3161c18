// Reads the options of a player or a stream as the SDK's types.
#pragma once

#include "posecast/c/internal/axes.h"
#include "posecast/c/scene.h"
#include "posecast/player/player.h"

namespace posecast::c {

// The fields that a player's options and a stream's both have.
struct ViewerOptions {
  int32_t encoding;
  double send_rate;
  const char* name;
  const posecast_interest* interest;
  const posecast_playback_options* playback;
};
absl::StatusOr<PlayerOptions> Read(const ViewerOptions& given, const Axes& axes);

// Returns a time whose default is `fallback`, and for which a negative number stands for 0.
absl::StatusOr<double> ReadSeconds(double given, double fallback);

}  // namespace posecast::c
