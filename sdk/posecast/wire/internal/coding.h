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
  // With steps of 0, the joint stays at rest.
  struct Joint {
    float rotation = 0;  // In Rodrigues parameters, from the rest pose.
    float translation = 0;
    float scale = 0;
  };

  uint32_t tier = 0;
  uint32_t every = 1;
  double position_step = 0;
  float facing_step = 0;
  bool has_recipes = false;
  std::vector<Joint> joints;  // None with recipes.
};

void Write(const Coding& coding, v1::Coding& out);
absl::StatusOr<Coding> Read(const v1::Coding& message, const Skeleton& skeleton);

}  // namespace posecast::wire
