#include "posecast/studio/shot.h"

#include <algorithm>

#include "posecast/authoring/sampling.h"

namespace posecast::studio {

void Shot::AddEvent(Event event) {
  events.push_back(std::move(event));
  if (events.size() > kMostEvents) events.pop_front();
}

void Shot::AddToTrail(const glm::dvec3& position) {
  if (!trail.empty() && trail.back() == position) return;
  trail.push_back(position);
  if (trail.size() > kMostTrail) trail.pop_front();
}

Shot ShotOfClip(const Rig& rig, const RigClip* clip, double time) {
  const Skeleton& skeleton = rig.skeleton();
  Shot shot{.rig = rig.info.id, .joints = std::vector<glm::mat4>(skeleton.size())};
  if (clip == nullptr) {
    ToModelSpace(skeleton, skeleton.rest_pose(), shot.joints);
    return shot;
  }
  time = std::clamp(time, 0.0, clip->duration());
  const PoseBatch batch = SampleClip(skeleton, *clip, time);
  for (int joint = 0; joint < skeleton.size(); ++joint) shot.joints[joint] = batch.ModelMatrix(0, joint);
  if (clip->root.empty()) return shot;

  Move(shot.placement, clip->root.Between(0, time));
  constexpr int kSteps = 60;
  for (int step = 0; step <= kSteps; ++step) {
    const Motion way = clip->root.Between(0, clip->duration() * step / kSteps);
    shot.AddToTrail({way.x, way.y, way.z});
  }
  return shot;
}

}  // namespace posecast::studio
