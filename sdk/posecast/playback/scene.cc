#include "posecast/playback/scene.h"

#include <algorithm>

namespace posecast {

void Character::Show(const SharedFrame& from, const SharedFrame& to, double fraction) {
  id_ = from->id;
  from_ = from;
  to_ = to;
  moment_ = {from->tick, to->tick, fraction};
  tier_ = to->tier;
  is_predicted_ = false;
  facts_ = (fraction < 1 ? from : to)->facts.get();
  placement_ = Mix(from->placement, to->placement, fraction);
  clip_ = facts_->clip;
  const std::optional<ClipTime>& next = to->facts->clip;
  // Across a loop's seam, a change of clip or a turn of direction, the clip's time is not interpolated.
  if (clip_ && next && next->clip == clip_->clip && next->time > clip_->time) {
    clip_->time += (next->time - clip_->time) * fraction;
  }
  mixing_.Reset();
  posing_.Reset();
}

const Character& Character::Mixed() const {
  mixing_.Run([this] {
    local_pose_.resize(from_->pose.size());
    MixPoses(from_->pose, to_->pose, static_cast<float>(moment_.fraction), local_pose_);
    morph_weights_ = from_->morph_weights;
    // A weight is not extrapolated, since an eyelid that closed any further would pass through the cheek.
    const float share = std::min(static_cast<float>(moment_.fraction), 1.0f);
    for (size_t i = 0; i < std::min(morph_weights_.size(), to_->morph_weights.size()); ++i)
      morph_weights_[i] += (to_->morph_weights[i] - morph_weights_[i]) * share;
  });
  return *this;
}

const Character& Character::Posed() const {
  posing_.Run([this] {
    joint_matrices_.resize(from_->pose.size());
    ToModelSpace(rig().skeleton, local_pose(), joint_matrices_);

    skinning_matrices_.clear();
    for (const auto& [joint, inverse_bind] : rig().bindings) {
      skinning_matrices_.push_back(joint == kNoJoint ? ToMatrix(Transform{.scale = glm::vec3(scale())}) * inverse_bind
                                                     : joint_matrices_[joint] * inverse_bind);
    }
  });
  return *this;
}

std::optional<glm::mat4> Character::FindJoint(std::string_view name) const {
  const std::optional<int> joint = rig().skeleton.Find(name);
  if (!joint) return std::nullopt;
  return joint_matrices()[*joint];
}

std::optional<glm::mat4> Character::FindSocket(std::string_view name) const {
  const auto socket = std::ranges::find(rig().sockets, name, &Socket::name);
  if (socket == rig().sockets.end()) return std::nullopt;
  return joint_matrices()[socket->joint] * ToMatrix(socket->offset);
}

std::optional<float> Character::FindMorph(std::string_view name) const {
  const std::optional<int> morph = rig().skeleton.FindMorph(name);
  if (!morph || *morph >= std::ssize(morph_weights())) return std::nullopt;
  return morph_weights()[*morph];
}

bool Character::ShowsPart(std::string_view name) const {
  if (const auto group = facts().body_groups.find(name); group != facts().body_groups.end()) return group->second != 0;
  const auto part = std::ranges::lower_bound(rig().parts, name, std::less(), &PartInfo::name);
  return part == rig().parts.end() || part->name != name || !part->hidden;
}

const Character* Scene::Find(CharacterId id) const {
  const auto found = std::ranges::lower_bound(characters_, id, {}, &Character::id);
  return found != characters_.end() && found->id() == id ? &*found : nullptr;
}

}  // namespace posecast
