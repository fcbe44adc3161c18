// Measures how exactly the server rewinds to what a client saw.
#pragma once

#include "posecast/demo/character_assets.h"

namespace posecast::test {

// Has a real client watch a hero through a link with that round trip in seconds. For each of `moments` moments that the
// client shows, it asks the server where the hitboxes were. Returns the largest distance between the client's and the
// server's surface of any hitbox, in metres. Throws if a call fails.
double RewindError(const demo::CharacterAssets& assets, double tick_rate, double round_trip, int moments);

}  // namespace posecast::test
