#include "posecast/demo/mannequin/animation/clip.h"

#include <cmath>
#include <utility>

namespace posecast::mannequin {

Clip Bake(std::string name, float duration, const std::function<Pose(float)>& pose_at) {
  Clip clip{std::move(name), {}};
  for (int frame = 0; frame <= std::lround(duration * kFrameRate); ++frame) {
    Pose pose = pose_at(static_cast<float>(frame) / kFrameRate);
    // Keeps each quaternion in the same hemisphere as its previous key, for players that interpolate without checking.
    const Pose previous = clip.frames.empty() ? RestPose() : clip.frames.back();
    for (int i = 0; i < kJointCount; ++i) {
      if (glm::dot(pose[i].rotation, previous[i].rotation) < 0) pose[i].rotation = -pose[i].rotation;
    }
    clip.frames.push_back(pose);
  }
  return clip;
}

}  // namespace posecast::mannequin
