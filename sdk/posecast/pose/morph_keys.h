// The part of a clip that animates morph targets.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// The weights of some morph targets, at key times that they all share. They are linear between keys. The times are not
// those of the clip's joints, so that a face that moves often does not add keys to a body that does not.
struct MorphKeys {
  bool empty() const { return morphs.empty(); }
  // Writes the weight of each of `morphs` at `time` into `out`, which has a weight for every morph target of
  // `skeleton`. The time is in seconds, and is clamped to the keys.
  void Sample(float time, const Skeleton& skeleton, std::span<float> out) const;

  // The names of the morph targets that the clip changes, sorted. They are not indices, because a clip may play on
  // another rig that has the same joints and other morph targets.
  std::vector<std::string> morphs;
  std::vector<float> times;    // These ascend. Two keys at one time are a step.
  std::vector<float> weights;  // These are laid out as [key][morph].
};

}  // namespace posecast
