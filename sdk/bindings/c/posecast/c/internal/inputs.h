// Reads the structs that C callers pass in as the SDK's types. In each function, `axes` converts from the caller's axes
// to Posecast's.
#pragma once

#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/wire/command.h"
#include "posecast/wire/hit.h"

namespace posecast::c {

absl::StatusOr<WorldOptions> Read(const posecast_world_options* options);
absl::StatusOr<NewCharacter> Read(const posecast_new_character* character, const Axes& axes);
// Copies the caller's commands, whose structs may be of an earlier or a later version than this library's.
absl::StatusOr<std::vector<posecast_command>> ReadCommands(const posecast_command* first, size_t count);
absl::StatusOr<Command> Read(const posecast_command& command, const Axes& axes);
absl::StatusOr<HitQuery> Read(const posecast_hit_query* query, const Axes& axes);

}  // namespace posecast::c
