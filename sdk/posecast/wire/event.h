#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace posecast {

// A world counts its characters from 1, and never reuses an id.
using CharacterId = uint64_t;

// Game code gets the first three. ID and foot events are for the graph.
enum class EventKind : uint8_t { kCue = 1, kNative, kGraph, kId, kFoot };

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
  float fraction = 1;   // When it happened, from 0 at the tick before to 1 at this one.
  std::string source;   // The clip that it came from, or MACHINE/STATE. Empty for a node's tag.
  // Nothing happened: the window is open as its character comes into a subscriber's view, or goes out of it.
  bool is_view_change = false;
  CharacterId parent = 0;  // The character that this one follows.

  bool operator==(const Event&) const = default;
};

constexpr std::string_view NameOf(EventKind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"cue", "native", "graph", "id", "foot"};
  const size_t index = static_cast<size_t>(kind) - 1;
  return index < kNames.size() ? kNames[index] : "unknown";
}

constexpr std::string_view NameOf(EventPhase phase) {
  if (phase == EventPhase::kPoint) return "point";
  return phase == EventPhase::kBegin ? "begin" : "end";
}

}  // namespace posecast
