#pragma once

#include <string>
#include <vector>

#include "harness/venue.h"
#include "support/puppet.h"

namespace posecast::test {

// The puppet playing B, which is 2 s long. It has the cue "beat" at 0.25 s, the window "guard" from 0.5 to 1.5 s, and
// at 0.15 s sets the body group "hat" to 2. The curve "glow" rises from 0 to 2. Its parameters are "mood" and "secret".
std::shared_ptr<const graph::Catalog> Sentry();

// As "TICK:NAME", with a window's as "TICK:[NAME" and "TICK:NAME]", and a ~ after those that are only of the view.
// Native events are left out.
std::string Story(std::span<const Event> events);

std::vector<CharacterId> IdsIn(const Frame& frame);
std::vector<uint32_t> TiersIn(const Frame& frame);

}  // namespace posecast::test
