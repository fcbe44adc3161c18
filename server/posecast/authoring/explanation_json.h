#pragma once

#include <nlohmann/json_fwd.hpp>

#include "posecast/wire/query.h"

namespace posecast {

// As a script would set it.
nlohmann::ordered_json ValueJson(const Value& value);

// What `simulate --explain` adds to a tick.
nlohmann::ordered_json ExplanationJson(const CharacterState& state, const Explanation& explanation);

}  // namespace posecast
