#include "posecast/wire/internal/coding.h"

#include "posecast/v1/frame.pb.h"

namespace posecast::wire {

void Write(const Coding& coding, v1::Coding& out) {
  out.set_tier(coding.tier);
  out.set_every(coding.every);
  out.set_position_step(coding.position_step);
  out.set_facing_step(coding.facing_step);
  out.set_recipes(coding.has_recipes);
  for (const auto& [rotation, translation, scale] : coding.joints) {
    out.add_rotation_steps(rotation);
    out.add_translation_steps(translation);
    out.add_scale_steps(scale);
  }
}

absl::StatusOr<Coding> Read(const v1::Coding& message, const Skeleton& skeleton) {
  const int joints = message.recipes() ? 0 : skeleton.size();
  if (message.rotation_steps_size() != joints || message.translation_steps_size() != joints ||
      message.scale_steps_size() != joints) {
    return absl::DataLossError("a coding does not fit its rig");
  }
  Coding coding{message.tier(), message.every(), message.position_step(), message.facing_step(), message.recipes()};
  for (int joint = 0; joint < joints; ++joint) {
    coding.joints.push_back(
        {message.rotation_steps(joint), message.translation_steps(joint), message.scale_steps(joint)});
  }
  return coding;
}

}  // namespace posecast::wire
