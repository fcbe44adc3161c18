#pragma once

#include <string>

#include "posecast/wire/query.h"

namespace posecast::cli {

// What `simulate --explain` adds to a tick, as a JSON object.
std::string ExplanationJson(const CharacterState& state, const Explanation& explanation);

}  // namespace posecast::cli
