#include "posecast/c/viewer/options.h"

#include <array>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/interest.h"

namespace posecast::c {

absl::StatusOr<double> ReadSeconds(double given, double fallback) {
  if (given < 0) return 0;
  POSECAST_TRY(CheckSeconds(given));
  return given == 0 ? fallback : given;
}

absl::StatusOr<PlayerOptions> Read(const ViewerOptions& given, const Axes& axes) {
  constexpr std::array kEncodings = {Encoding::kPoses, Encoding::kPlain, Encoding::kRecipes};
  if (given.encoding < 0 || given.encoding >= std::ssize(kEncodings))
    return absl::InvalidArgumentError("there is no encoding " + std::to_string(given.encoding));
  PlayerOptions read{.encoding = kEncodings[given.encoding], .send_rate = given.send_rate, .name = TextOf(given.name)};
  POSECAST_ASSIGN(read.interest, Read(given.interest, axes));

  POSECAST_ASSIGN(const posecast_playback_options times, ReadSized(given.playback));
  PlaybackOptions& playback = read.playback;
  POSECAST_ASSIGN(read.reconnect_seconds, ReadSeconds(times.reconnect_seconds, read.reconnect_seconds));
  POSECAST_ASSIGN(playback.min_delay_seconds, ReadSeconds(times.min_delay_seconds, playback.min_delay_seconds));
  POSECAST_ASSIGN(playback.max_delay_seconds, ReadSeconds(times.max_delay_seconds, playback.max_delay_seconds));
  POSECAST_ASSIGN(playback.max_extrapolation_seconds,
                  ReadSeconds(times.max_extrapolation_seconds, playback.max_extrapolation_seconds));
  return read;
}

}  // namespace posecast::c
