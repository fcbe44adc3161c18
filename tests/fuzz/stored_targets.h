// Shares the entries of the specimens' log with the control target, which makes its seeds from them.
#pragma once

#include <vector>

#include "posecast/v1/saved.pb.h"

namespace posecast::fuzz {

// Returns the entries of the stored match.log.
std::vector<v1::LogEntry> MatchEntries();

}  // namespace posecast::fuzz
