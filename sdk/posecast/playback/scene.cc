#include "posecast/playback/scene.h"

#include <algorithm>

namespace posecast {

void Character::Show(const CharacterFrame& from, const CharacterFrame& to, double fraction) {
  id_ = from.id;
  rig_ = from.rig;
  moment_ = {from.tick, to.tick, fraction};
  tier_ = to.tier;
  facts_ = fraction < 1 ? from.facts : to.facts;
  placement_ = Mix(from.placement, to.placement, fraction);
  clip_ = facts_->clip;
  const std::optional<ClipTime>& next = to.facts->clip;
  // Across a loop's seam, a change of clip or a turn of direction, the earlier tick's frame holds.
  if (clip_ && next && next->clip == clip_->clip && next->time > clip_->time) {
    clip_->time += (next->time - clip_->time) * fraction;
  }

  local_pose_.resize(from.pose.size());
  joint_matrices_.resize(from.pose.size());
  MixPoses(from.pose, to.pose, static_cast<float>(fraction), local_pose_);
  ToModelSpace(rig_->skeleton, local_pose_, joint_matrices_);

  skinning_matrices_.clear();
  for (const auto& [joint, inverse_bind] : rig_->bindings) {
    skinning_matrices_.push_back(joint == kNoJoint ? inverse_bind : joint_matrices_[joint] * inverse_bind);
  }
}

std::optional<glm::mat4> Character::FindJoint(std::string_view name) const {
  const std::optional<int> joint = rig_->skeleton.Find(name);
  if (!joint) return std::nullopt;
  return joint_matrices_[*joint];
}

std::optional<glm::mat4> Character::FindSocket(std::string_view name) const {
  const auto socket = std::ranges::find(rig_->sockets, name, &Socket::name);
  if (socket == rig_->sockets.end()) return std::nullopt;
  return joint_matrices_[socket->joint] * ToMatrix(socket->offset);
}

const Character* Scene::Find(CharacterId id) const {
  const auto found = std::ranges::lower_bound(characters_, id, {}, &Character::id);
  return found != characters_.end() && found->id() == id ? &*found : nullptr;
}

}  // namespace posecast
