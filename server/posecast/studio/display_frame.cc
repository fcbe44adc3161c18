#include "posecast/studio/display_frame.h"

#include <algorithm>

#include "posecast/authoring/sample_clip.h"

namespace posecast::studio {

void DisplayFrame::HidePartsOf(const RigInfo& info) {
  for (const PartInfo& part : info.parts) {
    if (part.hidden) hidden_parts.push_back(part.name);
  }
}

void DisplayFrame::AddEvent(Event event) {
  events.push_back(std::move(event));
  if (events.size() > kMaxEvents) events.pop_front();
}

void DisplayFrame::AddToRootPath(const glm::dvec3& position) {
  if (!root_path.empty() && root_path.back() == position) return;
  root_path.push_back(position);
  if (root_path.size() > kMaxPathPoints) root_path.pop_front();
}

DisplayFrame FrameOfClip(const Rig& rig, const RigClip* clip, double time) {
  const Skeleton& skeleton = rig.skeleton();
  DisplayFrame frame{.rig = rig.info.id, .joints = std::vector<glm::mat4>(skeleton.size())};
  frame.HidePartsOf(rig.info);
  if (clip == nullptr) {
    for (const Morph& morph : skeleton.morphs()) frame.morph_weights.push_back(morph.rest);
    ToModelSpace(skeleton, skeleton.rest_pose(), frame.joints);
    return frame;
  }
  time = std::clamp(time, 0.0, clip->duration());
  const PoseBatch batch = SampleClip(skeleton, *clip, time);
  for (int joint = 0; joint < skeleton.size(); ++joint) frame.joints[joint] = batch.ModelMatrix(0, joint);
  frame.morph_weights.assign(batch.MorphWeights(0).begin(), batch.MorphWeights(0).end());
  if (clip->root.empty()) return frame;

  Move(frame.placement, clip->root.Between(0, time));
  constexpr int kSteps = 60;
  for (int step = 0; step <= kSteps; ++step) {
    const Motion way = clip->root.Between(0, clip->duration() * step / kSteps);
    frame.AddToRootPath({way.x, way.y, way.z});
  }
  return frame;
}

}  // namespace posecast::studio
