// Makes a clip of one body play on another.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/import/retarget/joint_map.h"

namespace posecast {

// All that is needed to carry clips from one body to another.
struct BodyPairing {
  // Returns the target's size, relative to the source's.
  double scale() const { return target.leg_length / source.leg_length; }

  Body target;
  Body source;
  JointMap map;
  int root = kNoJoint;  // The target's joint above the hips that carries its travel, if it has one.
  bool joins_hands = false;
};

// Returns the source's `clip` as a clip of the target. It has a key at each of the source's keys, and at least 24 a
// second. Fails if it would be too large to store.
absl::StatusOr<ModelClip> TransferClip(const BodyPairing& pairing, const ModelClip& clip);

}  // namespace posecast
