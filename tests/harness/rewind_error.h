// Measures how exactly the server rewinds to what a client saw.
#pragma once

#include "posecast/demo/character_assets.h"

namespace posecast::test {

// Measures the error of lag compensation. A real client watches a hero (see hero.h) through a link whose round trip is
// `round_trip` seconds. For each of `moments` frames that the client shows, this asks the server where the hitboxes
// were. Returns the largest distance between the client's and the server's surface of any hitbox, in metres. Throws if
// a call fails.
double RewindError(const demo::CharacterAssets& assets, double tick_rate, double round_trip, int moments);

}  // namespace posecast::test
