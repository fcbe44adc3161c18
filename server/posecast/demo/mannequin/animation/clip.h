// An animation clip of the mannequin, as poses at a fixed rate.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

// The rate of every clip's frames, in hertz.
inline constexpr int kFrameRate = 30;

// A baked animation: a full pose for every frame, at kFrameRate.
struct Clip {
  std::string name;
  std::vector<Pose> frames;  // The poses from time 0 to the end, inclusive.
};

// Makes a clip of `duration` seconds by calling `pose_at` with the time of each frame, in seconds.
Clip Bake(std::string name, float duration, const std::function<Pose(float)>& pose_at);

}  // namespace posecast::mannequin
