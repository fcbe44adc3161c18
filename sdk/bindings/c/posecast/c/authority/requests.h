// Reads the structs that a game server passes in as the SDK's types. In each function, `axes` converts from the
// caller's axes to Posecast's.
#pragma once

#include <string>
#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/c/scene.h"
#include "posecast/wire/command.h"
#include "posecast/wire/hit.h"
#include "posecast/wire/interest.h"
#include "posecast/wire/obstacle.h"

namespace posecast::c {

// Copies an array of C strings, none of which may be null. `what` names them, in the plural.
absl::StatusOr<std::vector<std::string>> ReadNames(const char* const* first, size_t count, const std::string& what);
// These two read commands that must all set parameters, and commands that must all place characters.
absl::StatusOr<std::vector<SetParameter>> ReadValues(const posecast_command* first, size_t count, const Axes& axes);
absl::StatusOr<std::vector<Correction>> ReadCorrections(const posecast_command* first, size_t count, const Axes& axes);

// These take the caller's own struct, which may come from an older or newer header.
absl::StatusOr<WorldOptions> Read(const posecast_world_options* options, const Axes& axes);
absl::StatusOr<NewCharacter> Read(const posecast_new_character* character, const Axes& axes);
absl::StatusOr<ViewRule> Read(const posecast_view_rule* rule, const Axes& axes);

// These take a copy that ReadSized() or ReadSizedArray() has made.
absl::StatusOr<HitQuery> Read(const posecast_hit_query& query, const Axes& axes);
absl::StatusOr<LocateQuery> Read(const posecast_locate_query& query, const Axes& axes);
absl::StatusOr<Obstacle> Read(const posecast_obstacle& obstacle, const Axes& axes);

}  // namespace posecast::c
