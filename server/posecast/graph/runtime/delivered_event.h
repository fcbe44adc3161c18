// The form in which a character's tick hands an event to its world.
#pragma once

#include <string>

#include "posecast/rig/rig.h"

namespace posecast::graph {

// An event that a tick delivers to its world. The begins and ends of ID windows (EventKind::kId) are included, because
// weapons strike in those windows, but the world does not pass them on to game code.
struct DeliveredEvent {
  const EventType* type;
  const std::string* slot;  // The name of the slot whose graph gave the event, or null for the main graph.
  EventPhase phase;
  float weight;    // The weight of the event's branch. It is 0 in a window's end.
  float fraction;  // When in the tick the event happened, from 0 to 1.
};

// Returns an event's source as game code sees it: a clip's name, or MACHINE/STATE with any slot's name before it.
inline std::string SourceOf(const EventType& type, const std::string* slot) {
  return slot != nullptr && type.is_from_state ? *slot + '/' + type.source : type.source;
}

}  // namespace posecast::graph
