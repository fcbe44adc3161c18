#pragma once

#include <functional>
#include <string>
#include <vector>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

inline constexpr int kFrameRate = 30;  // Hz

struct Clip {
  std::string name;
  std::vector<Pose> frames;  // From time 0 to the end, inclusive.
};

// Samples `pose_at`, which takes seconds, for `duration` seconds.
Clip Bake(std::string name, float duration, const std::function<Pose(float)>& pose_at);

}  // namespace posecast::mannequin
