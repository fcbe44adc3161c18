// The events that animation delivers to game code, such as footsteps and the windows in which a blade can hit.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace posecast {

// A world counts its characters from 1. Only a rollback makes it give an id out again.
using CharacterId = uint64_t;

// Game code gets cue, native and graph events. ID and foot events are only read by the graph.
enum class EventKind : uint8_t { kCue = 1, kNative, kGraph, kId, kFoot };

// Says whether an event is a single moment or one end of a window. A window's begin is followed by exactly one end.
enum class EventPhase : uint8_t { kPoint = 1, kBegin, kEnd };

// Something that happened in a character's animation. Its tick, character and index together identify it.
struct Event {
  uint64_t tick = 0;
  CharacterId character = 0;
  uint32_t index = 0;  // The event's number among the character's events of the tick, from 0.
  std::string name;
  EventKind kind = EventKind::kCue;
  EventPhase phase = EventPhase::kPoint;
  float weight = 1;
  std::string payload;  // The event's data as a JSON object, or empty if it has none.
  float fraction = 1;   // When it happened, from 0 at the tick before to 1 at this one.
  std::string source;   // The clip that it came from, or MACHINE/STATE. It is empty for a node's tag.
  // True if the window did not really begin or end: it was open as its character came into a subscriber's view, or went
  // out of it.
  bool is_view_change = false;
  CharacterId parent = 0;  // The character that this one follows, or 0.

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
