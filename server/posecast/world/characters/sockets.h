// Validates the socket names that commands give.
#pragma once

#include <string>

#include <absl/status/status.h>

#include "posecast/diagnostics/names.h"
#include "posecast/rig/rig.h"

namespace posecast::world_internal {

// Returns NOT_FOUND, with the most similar name as a suggestion, unless `rig` has a socket called `name`.
inline absl::Status CheckSocket(const Rig& rig, const std::string& name) {
  if (rig.FindSocket(name) != nullptr) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("socket", name, rig.info.sockets, &Socket::name));
}

}  // namespace posecast::world_internal
