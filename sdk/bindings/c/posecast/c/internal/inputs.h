// Reads the commands that C callers pass in as the SDK's types. In each function, `axes` converts from the caller's
// axes to Posecast's.
#pragma once

#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/wire/command.h"

namespace posecast::c {

// A rotation that was left out becomes the identity.
Placement ReadPlacement(const posecast_placement& placement, const Axes& axes);
// Copies the caller's commands, whose structs may be of an earlier or a later version than this library's.
absl::StatusOr<std::vector<posecast_command>> ReadCommands(const posecast_command* first, size_t count);
absl::StatusOr<Command> Read(const posecast_command& command, const Axes& axes);

}  // namespace posecast::c
