#pragma once

#include <cstdint>
#include <set>

namespace posecast {

namespace v1 {
class Checkpoint;
class LogEntry;
}  // namespace v1

// The numbers of editions of the assets. A saved world may need the pack of each edition that its files name.
using Editions = std::set<uint64_t>;

void AddEditionsIn(const v1::LogEntry& entry, Editions& editions);
void AddEditionsIn(const v1::Checkpoint& checkpoint, Editions& editions);

}  // namespace posecast
