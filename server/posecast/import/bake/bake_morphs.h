// Bakes the weights of a clip's morph targets into keys.
#pragma once

#include <optional>

#include "posecast/import/model/model.h"
#include "posecast/pose/morph_keys.h"

namespace posecast {

// Returns keys for each of the clip's tracks that moves one of the skeleton's morph targets from its rest weight. They
// are within 0.001 of the tracks. Over the last `closing_seconds`, they ease into the first weights. Returns nothing if
// there would be more than `most_weights`.
std::optional<MorphKeys> BakeMorphs(const Skeleton& skeleton, const ModelClip& clip, double closing_seconds,
                                    size_t most_weights);

}  // namespace posecast
