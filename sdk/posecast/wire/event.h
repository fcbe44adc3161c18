// The events that animation delivers to game code, such as footsteps and the windows in which a blade can hit.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace posecast {

// Identifies a character in its world. Ids count from 1, and are reused only after a rollback.
using CharacterId = uint64_t;

// The kinds of event; see docs/events.md. Game code gets cues, native events (an engine's conventional ones, such as
// AE_FOOTSTEP) and graph events (from states and nodes). ID and foot events are only read by the graph.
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
  float weight = 1;     // The blend weight of the clip that it came from. It is 1 for a graph event, and 0 in an end.
  std::string payload;  // The event's data as a JSON object, or empty if it has none.
  float fraction = 1;   // When it happened, from 0 at the tick before to 1 at this one.
  std::string source;   // The clip that it came from, or MACHINE/STATE. It is empty for an entry of a node's `tags`.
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

// The state that one of a character's machines is in.
struct ActiveState {
  std::string machine;  // A machine in a child graph, group or slot is called NAME/MACHINE.
  std::string state;

  bool operator==(const ActiveState&) const = default;
};

}  // namespace posecast
