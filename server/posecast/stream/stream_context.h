// The state that all the streams of one world have in common.
#pragma once

#include <cstdint>
#include <deque>

#include "posecast/stream/encoding/delta_chains.h"
#include "posecast/stream/encoding/plain_characters.h"
#include "posecast/stream/encoding/stream_dictionary.h"
#include "posecast/stream/history/event_history.h"
#include "posecast/stream/shedding.h"
#include "posecast/stream/visibility/spatial_grid.h"
#include "posecast/stream/visibility/view_rules.h"

namespace posecast {

// Returns a random id, by which a client tells a world from any other of the same name.
uint64_t NewWorldId();

// Running totals of the frames that a world has sent.
struct Traffic {
  uint64_t frames = 0;
  uint64_t bytes = 0;
};

// The shared state from which a world's subscribers build their frames. The Publisher owns it, and it belongs to the
// world's thread.
struct StreamContext {
  StreamContext(const WorldView& watched, WorldOptions world_options, ClipStore& clips);

  const WorldView& world;
  const WorldOptions options;  // The world's options, with the default tiers if it has none.
  uint64_t world_id;
  Shedding shedding;
  Traffic traffic;
  uint32_t joined = 0;                       // How many subscribers have ever been added. It staggers their frames.
  std::deque<EventType> loaded_event_types;  // The types that events from a checkpoint point to.
  ViewRules rules;
  EventHistory history{world};
  SpatialGrid grid{world};
  StreamDictionary dictionary;
  DeltaChains chains{world, options, dictionary};
  PlainCharacters plain{world, options};
};

}  // namespace posecast
