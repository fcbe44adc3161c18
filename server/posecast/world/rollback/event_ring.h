// Compact storage for the events of a world's recent ticks, which a rollback compares with the events of the re-run
// ticks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "posecast/world/world_event.h"

namespace posecast::world_internal {

// Holds a fixed number of lists of events, packed one after another in a ring buffer of bytes. The total size of many
// ticks' events is far steadier than the size of one tick's. So the ring soon stops growing, and wastes little room.
class EventRing {
 public:
  explicit EventRing(size_t lists) : lists_(lists) {}

  // Replaces the contents of list number `list` with `events`. Each character's events must be next to each other, and
  // numbered from 0.
  void Set(size_t list, std::span<const WorldEvent> events);
  // Returns the events of list number `list`.
  std::vector<WorldEvent> Get(size_t list) const;

 private:
  // The position and size of one packed list, in bytes. Offsets only grow, and are taken modulo the ring's size.
  struct Range {
    uint64_t first = 0;
    size_t size = 0;
  };

  // Makes sure that `bytes` more bytes can be written without overwriting a list, and grows the ring if need be.
  void MakeRoom(size_t bytes);
  // Appends the bytes to the ring, which must have room, and returns where they are.
  Range Write(std::span<const std::byte> bytes);
  // Copies the bytes of `range` out of the ring.
  std::vector<std::byte> Read(Range range) const;

  std::vector<Range> lists_;
  std::vector<std::byte> ring_;
  uint64_t oldest_ = 0;            // No list starts before this offset.
  uint64_t end_ = 0;               // The offset at which the next list is written.
  std::vector<std::byte> packed_;  // Scratch memory, in which Set() packs a list.
};

}  // namespace posecast::world_internal
