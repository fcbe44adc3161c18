// Finds the fingers of a hand.
#pragma once

#include "posecast/import/humanoid/humanoid.h"

namespace posecast {

// Returns up to three joints for each finger of the arm, from the thumb to the little finger. Fingers are told apart
// by their names, or else by where they start. The bones inside the palm, and fingers of a single joint, are left out.
std::array<std::vector<int>, HumanoidSide::kFingers> FindFingers(const NamedSkeleton& skeleton,
                                                                 const HumanoidLimb& arm);

}  // namespace posecast
