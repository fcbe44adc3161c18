// Reads an interest, which both a subscriber and a game server's view rule have.
#pragma once

#include "posecast/c/internal/axes.h"
#include "posecast/c/scene.h"
#include "posecast/wire/interest.h"

namespace posecast::c {

// Validates a caller's interest. `axes` converts from the caller's axes to Posecast's.
absl::StatusOr<Interest> Read(const posecast_interest* interest, const Axes& axes);

}  // namespace posecast::c
