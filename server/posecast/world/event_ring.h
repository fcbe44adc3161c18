#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "posecast/world/world_event.h"

namespace posecast {

// Lists of events, packed one after another round a ring. The total of many ticks' is far steadier than any one's, so
// it soon stops growing, and has little room to spare.
class EventRing {
 public:
  explicit EventRing(size_t lists) : lists_(lists) {}

  // Each character's must be together, and numbered from 0.
  void Set(size_t list, std::span<const WorldEvent> events);
  std::vector<WorldEvent> Get(size_t list) const;

 private:
  // In bytes that have ever been written.
  struct Range {
    uint64_t first = 0;
    size_t size = 0;
  };

  void MakeRoom(size_t bytes);
  Range Write(std::span<const std::byte> bytes);
  std::vector<std::byte> Read(Range range) const;

  std::vector<Range> lists_;
  std::vector<std::byte> ring_;
  uint64_t oldest_ = 0;  // No list starts before this.
  uint64_t end_ = 0;
  std::vector<std::byte> packed_;
};

}  // namespace posecast
