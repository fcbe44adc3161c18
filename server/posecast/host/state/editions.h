// Finds which editions of the assets a saved world depends on, so that their packs are kept.
#pragma once

#include <cstdint>
#include <set>

namespace posecast {

namespace v1 {
class Checkpoint;
class LogEntry;
}  // namespace v1

// The numbers of some editions. An edition is the version of the assets that one load or reload made, and a saved
// world may need the pack of each edition that its files name.
using Editions = std::set<uint64_t>;

// Adds every edition that the message names to `editions`.
void AddEditionsIn(const v1::LogEntry& entry, Editions& editions);
void AddEditionsIn(const v1::Checkpoint& checkpoint, Editions& editions);

}  // namespace posecast
