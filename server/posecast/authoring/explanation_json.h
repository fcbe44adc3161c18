// Writes the explanation of a character's tick as JSON, for `posecast simulate --explain` and the studio.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "posecast/wire/query.h"

namespace posecast {

// Returns a parameter's value as JSON, in the form that a `posecast simulate` script uses.
nlohmann::ordered_json ValueJson(const Value& value);

// Returns the members that `simulate --explain` adds to a tick: weights, transitions, machines, windows and curves.
nlohmann::ordered_json ExplanationJson(const CharacterState& state, const Explanation& explanation);

}  // namespace posecast
