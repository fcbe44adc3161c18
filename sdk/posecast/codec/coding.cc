#include "posecast/codec/coding.h"

#include <algorithm>

#include "posecast/pose/kernels/rows.h"
#include "posecast/v1/frame.pb.h"

namespace posecast::wire {

void Coding::SetJoints(int count) {
  joints = count;
  for (std::vector<float>* steps : {&rotation_steps, &translation_steps, &scale_steps})
    steps->assign(internal::RowStride(count), 0);
}

int Coding::CountMorphTriples() const {
  return has_recipes ? 0 : static_cast<int>(std::ssize(morph_steps) - std::ranges::count(morph_steps, 0.0f) + 2) / 3;
}

void Write(const Coding& coding, v1::Coding& out) {
  out.set_tier(coding.tier);
  out.set_every(coding.every);
  out.set_position_step(coding.position_step);
  out.set_facing_step(coding.facing_step);
  out.set_recipes(coding.has_recipes);
  for (int joint = 0; joint < coding.joints; ++joint) {
    out.add_rotation_steps(coding.rotation_steps[joint]);
    out.add_translation_steps(coding.translation_steps[joint]);
    out.add_scale_steps(coding.scale_steps[joint]);
  }
  if (!coding.has_recipes) out.mutable_morph_steps()->Add(coding.morph_steps.begin(), coding.morph_steps.end());
}

absl::StatusOr<Coding> Read(const v1::Coding& message, const Skeleton& skeleton) {
  const int joints = message.recipes() ? 0 : skeleton.size();
  if (message.rotation_steps_size() != joints || message.translation_steps_size() != joints ||
      message.scale_steps_size() != joints ||
      (!message.morph_steps().empty() && message.morph_steps_size() != std::ssize(skeleton.morphs()))) {
    return absl::DataLossError("a coding does not fit its rig");
  }
  Coding coding{message.tier(), message.every(), message.position_step(), message.facing_step(), message.recipes()};
  coding.SetJoints(joints);
  std::ranges::copy(message.rotation_steps(), coding.rotation_steps.begin());
  std::ranges::copy(message.translation_steps(), coding.translation_steps.begin());
  std::ranges::copy(message.scale_steps(), coding.scale_steps.begin());
  coding.morph_steps.assign(message.morph_steps().begin(), message.morph_steps().end());
  return coding;
}

}  // namespace posecast::wire
