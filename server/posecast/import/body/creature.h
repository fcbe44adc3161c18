// Distinguishes the skeleton of a person or an animal from that of an object, such as a rifle or a bow.
#pragma once

#include "posecast/import/body/body_parts.h"

namespace posecast {

// Whether the skeleton is a person's or an animal's: it has legs that could carry it, or a head on a body. `parts`
// alone is not enough, since BodyParts mistakes a rifle's grip and magazine, or a bipod, for feet.
bool IsCreature(const Skeleton& skeleton, const BodyParts& parts);

}  // namespace posecast
