#include "posecast/import/retarget/body.h"

#include <algorithm>

#include "posecast/base/assert.h"

namespace posecast {

glm::dvec3 Body::Pelvis(const RigidPose& pose) const {
  if (!humanoid) return pose[hips].position;
  return (pose[humanoid->sides[kLeft].leg.upper].position + pose[humanoid->sides[kRight].leg.upper].position) / 2.0;
}

double Body::AnkleHeight() const {
  double sum = 0;
  for (const Leg& leg : legs) sum += leg.ankle_height;
  return legs.empty() ? 0 : sum / static_cast<double>(legs.size());
}

std::vector<RigidPose> SamplePoses(const RigidSkeleton& skeleton, std::span<const ModelClip> clips) {
  constexpr size_t kPoses = 400;
  std::vector<const ModelClip*> moving;
  for (const ModelClip& clip : clips) {
    if (!clip.joints.empty()) moving.push_back(&clip);
  }
  std::vector<RigidPose> poses;
  std::vector<Transform> local(skeleton.size());
  for (size_t i = 0; i < moving.size(); i += 1 + moving.size() / kPoses) {
    const ModelClip& clip = *moving[i];
    const size_t count = std::clamp<size_t>(kPoses / moving.size(), 1, clip.times.size() + 1);
    for (size_t sample = 0; sample < count; ++sample) {
      const double share = (static_cast<double>(sample) + 0.5) / static_cast<double>(count);
      clip.sample(glm::mix<double>(clip.loop_start, clip.duration, share), StepSide::kAfter, local);
      poses.push_back(skeleton.PoseOf(local));
    }
  }
  return poses;
}

double Percentile(std::vector<double> values, double share) {
  POSECAST_ASSERT(!values.empty());
  const auto found = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, found);
  return *found;
}

}  // namespace posecast
