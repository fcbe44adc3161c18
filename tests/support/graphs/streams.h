// A ready-made character, and helpers for reading frames, for the tests of streams.
#pragma once

#include <string>
#include <vector>

#include "harness/streamed_world.h"
#include "support/graphs/puppet.h"

namespace posecast::test {

// Returns a catalog whose graph "main" makes the puppet (see puppet.h) loop clip B, which is 2 s long. The clip has the
// cue "beat" at 0.25 s and the window "guard" from 0.5 to 1.5 s, and at 0.15 s it sets the body group "hat" to 2. Its
// curve "glow" rises from 0 to 2. The graph's parameters are "mood" and "secret".
std::shared_ptr<const graph::Catalog> StreamTestCatalog();

// Returns the events as text, each as "TICK:NAME". A window begins as "TICK:[NAME" and ends as "TICK:NAME]". A ~
// follows an event that was sent only because its character entered or left the subscriber's view. Events of the kind
// kNative are left out.
std::string FormatEvents(std::span<const Event> events);

// Return the id, or the tier, of each character in the frame.
std::vector<CharacterId> IdsIn(const Frame& frame);
std::vector<uint32_t> TiersIn(const Frame& frame);

}  // namespace posecast::test
