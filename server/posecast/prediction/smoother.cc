#include "posecast/prediction/smoother.h"

#include <cmath>

namespace posecast::prediction {
namespace {

constexpr double kFurthestSlide = 4;  // A character that is corrected by more metres than this jumps.
constexpr double kNegligibleWeight = 1e-4;

}  // namespace

void Smoother::Absorb(const CharacterFrame& shown, const CharacterFrame& corrected) {
  if (!(seconds_ > 0)) return;
  weight_ = 1;
  placement_ = {shown.placement.position - corrected.placement.position,
                shown.placement.rotation * glm::conjugate(corrected.placement.rotation)};
  if (shown.teleports != corrected.teleports || glm::length(placement_.position) > kFurthestSlide) placement_ = {};
  rig_ = corrected.rig->content_id;
  joints_.clear();
  if (shown.rig->content_id != rig_ || shown.pose.size() != corrected.pose.size()) return;
  for (size_t joint = 0; joint < shown.pose.size(); ++joint) {
    const Transform& from = shown.pose[joint];
    const Transform& to = corrected.pose[joint];
    joints_.push_back(
        {from.translation - to.translation, from.rotation * glm::conjugate(to.rotation), from.scale - to.scale});
  }
}

void Smoother::Apply(double seconds, CharacterFrame& frame) {
  if (is_settled()) return;
  weight_ *= std::exp(-3 * seconds / seconds_);
  if (weight_ < kNegligibleWeight) weight_ = 0;
  const Placement offset = Mix(Placement(), placement_, weight_);
  frame.placement = {frame.placement.position + offset.position, offset.rotation * frame.placement.rotation};
  if (frame.rig->content_id != rig_ || frame.pose.size() != joints_.size()) return;
  for (size_t joint = 0; joint < joints_.size(); ++joint) {
    const Transform left = Mix({.scale = glm::vec3(0)}, joints_[joint], static_cast<float>(weight_));
    Transform& local = frame.pose[joint];
    local = {local.translation + left.translation, left.rotation * local.rotation, local.scale + left.scale};
  }
}

}  // namespace posecast::prediction
