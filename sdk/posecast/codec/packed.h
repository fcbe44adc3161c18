// The parts of a packed frame that are one subscriber's own.
#pragma once

#include <span>
#include <vector>

#include "posecast/codec/bits.h"
#include "posecast/wire/event.h"

namespace posecast::wire {

// What a frame has for one character in view. From kUpdates on, it is that many updates less kUpdates, plus 2.
enum Entry : uint8_t { kOneUpdate, kNothing, kKey, kUpdates };

// An event, with its name, kind, payload and source as a term.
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

// Ascending.
void WriteIds(std::span<const CharacterId> ids, BitWriter& bits);
std::vector<CharacterId> ReadIds(BitReader& bits);

// None is from after the frame's `tick`.
void WriteEvents(std::span<const PackedEvent> events, uint64_t tick, BitWriter& bits);
std::vector<PackedEvent> ReadEvents(uint64_t tick, BitReader& bits);

// The data of a fact that is a number.
template <typename Number>
std::string NumberAsData(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

template <typename Number>
Number NumberInData(std::string_view data) {
  Number number{};
  if (data.size() == sizeof(number)) std::memcpy(&number, data.data(), data.size());
  return number;
}

}  // namespace posecast::wire
