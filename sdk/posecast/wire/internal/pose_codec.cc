#include "posecast/wire/internal/pose_codec.h"

namespace posecast::wire {
namespace {

// Rounding may be off by half the diagonal of a unit. So a prediction that is no further off will do, and costs less.
glm::ivec3 Nearest(const glm::vec3& units, const Triple& triple) {
  const glm::ivec3 predicted = triple.predicted();
  const glm::vec3 error = units - glm::vec3(predicted);
  return glm::dot(error, error) <= 0.75f ? predicted : Round(units);
}

void EncodeVectors(const Coding& coding, const PoseBatch& batch, int character, int joints, glm::vec3 Transform::* part,
                   float Coding::Joint::* step, std::vector<Triple>& triples, BitWriter& bits) {
  thread_local std::vector<glm::ivec3> values;
  values.assign(std::max<size_t>(joints, triples.size()), glm::ivec3(0));
  size_t count = triples.size();
  for (int joint = 0; joint < joints; ++joint) {
    const glm::vec3 change = batch.Local(character, joint).*part - batch.skeleton()[joint].rest.*part;
    if (coding.joints[joint].*step == 0 || change == glm::vec3(0)) continue;
    values[joint] = Round(change / coding.joints[joint].*step);
    if (values[joint] != glm::ivec3(0)) count = std::max<size_t>(count, joint + 1);
  }
  bits.Count(count - triples.size());
  triples.resize(count);
  if (count > 0) WriteTriples(triples, values, bits);
}

}  // namespace

// Each joint makes up for its parent's rounding, so that errors of angle do not add up down a limb.
void PoseCodec::QuantizeRotations(const Coding& coding, const PoseBatch& batch, int character,
                                  std::span<glm::ivec3> values) const {
  thread_local std::vector<glm::quat> errors;
  errors.resize(values.size());
  for (int joint = 0; joint < std::ssize(values); ++joint) {
    const float step = coding.joints[joint].rotation;
    if (step == 0) continue;
    const auto& [name, parent, rest, hidden] = batch.skeleton()[joint];
    const glm::quat local = batch.LocalRotation(character, joint);
    const glm::quat wanted = glm::conjugate(rest.rotation) * (parent == kNoJoint ? local : errors[parent] * local);
    values[joint] = Nearest(ToRodrigues(wanted) * (1 / step), rotations_[joint]);
    errors[joint] = glm::conjugate(FromRodrigues(glm::vec3(values[joint]) * step)) * wanted;
  }
}

void PoseCodec::Encode(const Coding& coding, const PoseBatch& batch, int character, BitWriter& bits) {
  thread_local std::vector<glm::ivec3> values;
  values.assign(coding.joints.size(), glm::ivec3(0));
  rotations_.resize(values.size());
  QuantizeRotations(coding, batch, character, values);
  WriteTriples(rotations_, values, bits);
  EncodeVectors(coding, batch, character, batch.translated_joints(), &Transform::translation,
                &Coding::Joint::translation, translations_, bits);
  EncodeVectors(coding, batch, character, batch.scaled_joints(), &Transform::scale, &Coding::Joint::scale, scales_,
                bits);
}

void PoseCodec::Decode(const Coding& coding, BitReader& bits) {
  ReadTriples(rotations_, bits);
  for (std::vector<Triple>* triples : {&translations_, &scales_}) {
    triples->resize(triples->size() + bits.CountUpTo(coding.joints.size() - triples->size()));
    if (!triples->empty()) ReadTriples(*triples, bits);
  }
}

void PoseCodec::WriteState(BitWriter& bits) const {
  WriteStates(rotations_, bits);
  for (const std::vector<Triple>* triples : {&translations_, &scales_}) {
    bits.Count(triples->size());
    WriteStates(*triples, bits);
  }
}

void PoseCodec::ReadState(const Coding& coding, BitReader& bits) {
  rotations_.resize(coding.joints.size());
  ReadStates(rotations_, bits);
  for (std::vector<Triple>* triples : {&translations_, &scales_}) {
    triples->resize(bits.CountUpTo(coding.joints.size()));
    ReadStates(*triples, bits);
  }
}

std::vector<Transform> PoseCodec::Pose(const Coding& coding, const Skeleton& skeleton) const {
  std::vector<Transform> pose;
  pose.reserve(rotations_.size());
  for (size_t joint = 0; joint < rotations_.size(); ++joint) {
    const Coding::Joint& steps = coding.joints[joint];
    Transform& local = pose.emplace_back(skeleton.joints()[joint].rest);
    local.rotation *= FromRodrigues(glm::vec3(rotations_[joint].value()) * steps.rotation);
    if (joint < translations_.size()) local.translation += glm::vec3(translations_[joint].value()) * steps.translation;
    if (joint < scales_.size()) local.scale += glm::vec3(scales_[joint].value()) * steps.scale;
  }
  return pose;
}

}  // namespace posecast::wire
