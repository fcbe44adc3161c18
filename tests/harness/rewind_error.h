#pragma once

#include "posecast/demo/cast.h"

namespace posecast::test {

// A real client watches a hero through a link with that round trip, and asks the server where its hitboxes were at each
// moment that it shows. Returns the furthest apart that the two put the surface of one, in metres. Throws if a call
// fails.
double RewindError(const demo::Cast& cast, double tick_rate, double round_trip, int moments);

}  // namespace posecast::test
