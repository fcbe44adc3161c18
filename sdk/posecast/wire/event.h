#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace posecast {

// A world counts its characters from 1, and never reuses an id.
using CharacterId = uint64_t;

enum class EventKind : uint8_t { kCue = 1, kNative, kGraph };

// A window's begin is followed by exactly one end.
enum class EventPhase : uint8_t { kPoint = 1, kBegin, kEnd };

// Identified by (tick, character, index).
struct Event {
  uint64_t tick = 0;
  CharacterId character = 0;
  uint32_t index = 0;  // Counts from 0 among the character's events of the tick.
  std::string name;
  EventKind kind = EventKind::kCue;
  EventPhase phase = EventPhase::kPoint;
  float weight = 1;
  std::string payload;  // A JSON object, or empty.

  bool operator==(const Event&) const = default;
};

constexpr std::string_view NameOf(EventKind kind) {
  if (kind == EventKind::kCue) return "cue";
  return kind == EventKind::kNative ? "native" : "graph";
}

constexpr std::string_view NameOf(EventPhase phase) {
  if (phase == EventPhase::kPoint) return "point";
  return phase == EventPhase::kBegin ? "begin" : "end";
}

}  // namespace posecast
