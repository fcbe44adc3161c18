#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/rig_info.h"

namespace posecast::v1 {
class Coding;
}

namespace posecast::wire {

// How a rig's characters are coded in one tier. Each step is the size of a unit.
struct Coding {
  // Gives it that many, each with steps of 0.
  void SetJoints(int count);

  uint32_t tier = 0;
  uint32_t every = 1;
  double position_step = 0;
  float facing_step = 0;
  bool has_recipes = false;
  int joints = 0;  // None with recipes.
  // For each joint, and padded for the kernels. With steps of 0, it stays at rest.
  std::vector<float> rotation_steps;  // In Rodrigues parameters, from the rest pose.
  std::vector<float> translation_steps;
  std::vector<float> scale_steps;
};

void Write(const Coding& coding, v1::Coding& out);
absl::StatusOr<Coding> Read(const v1::Coding& message, const Skeleton& skeleton);

}  // namespace posecast::wire
