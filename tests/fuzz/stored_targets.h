#pragma once

#include <vector>

#include "posecast/v1/saved.pb.h"

namespace posecast::fuzz {

// Those of the kept log.
std::vector<v1::LogEntry> MatchEntries();

}  // namespace posecast::fuzz
