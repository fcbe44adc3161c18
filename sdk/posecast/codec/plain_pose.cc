#include "posecast/codec/plain_pose.h"

#include <glm/gtc/type_ptr.hpp>

#include "posecast/v1/frame.pb.h"

namespace posecast::wire {

void WritePlainPose(const PoseBatch& batch, int character, v1::PlainPose& out) {
  const Skeleton& skeleton = batch.skeleton();
  out.mutable_rotations()->Resize(4 * skeleton.size(), 0);
  out.mutable_translations()->Resize(3 * batch.translated_joints(), 0);
  out.mutable_scales()->Resize(3 * batch.scaled_joints(), 0);
  float* rotations = out.mutable_rotations()->mutable_data();
  float* translations = out.mutable_translations()->mutable_data();
  float* scales = out.mutable_scales()->mutable_data();
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const Transform local = batch.Local(character, joint);
    internal::WriteRotation(local.rotation, rotations + 4 * joint, 1);
    if (joint < batch.translated_joints()) internal::WriteVector(local.translation, translations + 3 * joint, 1);
    if (joint < batch.scaled_joints()) internal::WriteVector(local.scale, scales + 3 * joint, 1);
  }
  const std::span<const float> weights = batch.MorphWeights(character);
  for (uint32_t morph = 0; morph < weights.size(); ++morph) {
    if (weights[morph] == skeleton.rest_weights()[morph]) continue;
    out.add_morphs(morph);
    out.add_morph_weights(weights[morph]);
  }
}

absl::StatusOr<std::vector<Transform>> ReadPlainPose(const v1::PlainPose& message, const Skeleton& skeleton) {
  const auto fits = [&](int numbers) { return numbers % 3 == 0 && numbers <= 3 * skeleton.size(); };
  if (message.rotations_size() != 4 * skeleton.size() || !fits(message.translations_size()) ||
      !fits(message.scales_size())) {
    return absl::DataLossError("a pose does not fit its rig");
  }
  std::vector<Transform> pose;
  pose.reserve(skeleton.size());
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    Transform& local = pose.emplace_back(skeleton[joint].rest);
    local.rotation = internal::ReadRotation(&message.rotations()[4 * joint], 1);
    if (3 * joint < message.translations_size()) local.translation = glm::make_vec3(&message.translations()[3 * joint]);
    if (3 * joint < message.scales_size()) local.scale = glm::make_vec3(&message.scales()[3 * joint]);
  }
  return pose;
}

absl::StatusOr<std::vector<float>> ReadPlainMorphWeights(const v1::PlainPose& message, const Skeleton& skeleton) {
  std::vector<float> weights(skeleton.rest_weights().begin(), skeleton.rest_weights().end());
  for (int i = 0; i < message.morphs_size(); ++i) {
    if (message.morphs(i) >= weights.size() || i >= message.morph_weights_size())
      return absl::DataLossError("a pose does not fit its rig");
    weights[message.morphs(i)] = message.morph_weights(i);
  }
  return weights;
}

}  // namespace posecast::wire
