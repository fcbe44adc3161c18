// Writes and reads the parts of a bit-packed frame that differ for each subscriber: which characters enter and leave
// its view, and its events.
#pragma once

#include <span>
#include <vector>

#include "posecast/codec/bits.h"
#include "posecast/wire/event.h"

namespace posecast::wire {

// Says what a frame has for one character in view. An entry of kUpdates + n stands for n + 2 updates.
enum Entry : uint8_t { kOneUpdate, kNothing, kKey, kUpdates };

// An event as a packed frame has it: `term` stands for its name, kind, payload and source. The other fields are as in
// Event.
struct PackedEvent {
  uint64_t tick;
  CharacterId character;
  uint32_t index;
  uint32_t term;
  EventPhase phase;
  float weight;
  float fraction;
  bool is_view_change;
  CharacterId parent;
};

// These write and read a list of ids, which must be in ascending order.
void WriteIds(std::span<const CharacterId> ids, BitWriter& bits);
std::vector<CharacterId> ReadIds(BitReader& bits);

// These write and read a frame's events. No event may be from after the frame's `tick`.
void WriteEvents(std::span<const PackedEvent> events, uint64_t tick, BitWriter& bits);
std::vector<PackedEvent> ReadEvents(uint64_t tick, BitReader& bits);

// Serializes `number` as its raw bytes, for use as Fact::data.
template <typename Number>
std::string NumberAsData(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

// Reverses NumberAsData. Returns 0 if `data` has the wrong size.
template <typename Number>
Number NumberInData(std::string_view data) {
  Number number{};
  if (data.size() == sizeof(number)) std::memcpy(&number, data.data(), data.size());
  return number;
}

}  // namespace posecast::wire
