// The two ways of finding a humanoid's limbs and head. Each leaves kNoJoint where it finds nothing.
#pragma once

#include "posecast/import/humanoid/humanoid.h"

namespace posecast {

// Finds the hands, feet and head by their names, and the joints above them by their names or their order.
Humanoid RecogniseByNames(const NamedSkeleton& skeleton);

// Finds the limbs and the head of a skeleton that rests standing, along any axis, without reading its names.
Humanoid RecogniseByShape(const NamedSkeleton& skeleton);

}  // namespace posecast
