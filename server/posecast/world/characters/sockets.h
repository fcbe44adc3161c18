// The check that commands make of the sockets that they name.
#pragma once

#include <string>

#include <absl/status/status.h>

#include "posecast/diagnostics/names.h"
#include "posecast/rig/rig.h"

namespace posecast::world_internal {

// Returns NOT_FOUND, with the nearest name as a suggestion, unless the rig has the socket.
inline absl::Status CheckSocket(const Rig& rig, const std::string& name) {
  if (rig.FindSocket(name) != nullptr) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("socket", name, rig.info.sockets, &Socket::name));
}

}  // namespace posecast::world_internal
