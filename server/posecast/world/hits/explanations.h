// Answers "why did it miss?": tests a shape again without its filter, and then with a wider shape.
#pragma once

#include <span>
#include <vector>

#include "posecast/wire/shot.h"
#include "posecast/world/hits/probe.h"

namespace posecast::world_internal {

// Explains the `hits` that the probe found, which may be none. The probe's shape must be valid.
HitExplanation ExplainProbe(const Probe& probe, std::span<const Hit> hits, RewindView::ShouldContinue should_continue);

// Returns whether explanation `a` says more than `b` about one swing. A hit beats one that was prevented, which beats a
// miss, and a near miss beats a far one.
bool SaysMore(const HitExplanation& a, const HitExplanation& b);

// Returns the hitboxes of the character that the explanation is about, as the view has them.
std::vector<RewoundHitbox> HitboxesFor(const HitExplanation& explanation, const RewindView& view);

}  // namespace posecast::world_internal
