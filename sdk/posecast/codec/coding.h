// The precision with which a stream sends a rig's poses.
#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/wire/rig_info.h"

namespace posecast::v1 {
class Coding;
}

namespace posecast::wire {

// Says how a rig's characters are quantized in one tier. Values are sent as integers, and a *step* is the quantization
// step: the amount that one integer unit stands for.
struct Coding {
  // Sets the number of joints, and resets each joint's steps to 0.
  void SetJoints(int count);
  // Returns how many triples the weights of morph targets take. Each holds three of those that are sent.
  int CountMorphTriples() const;

  uint32_t tier = 0;
  uint32_t every = 1;        // The number of frames from one update to the next.
  double position_step = 0;  // The step of the root's position, in metres.
  float facing_step = 0;     // The step of the root's rotation, in Rodrigues parameters.
  bool has_recipes = false;  // Whether characters are sent as recipes instead of poses.
  int joints = 0;            // The number of joints, or 0 with recipes.
  // These have a step for each joint, and padding for the kernels. A joint whose steps are 0 stays at rest.
  std::vector<float> rotation_steps;  // The unit is Rodrigues parameters, relative to the rest pose.
  std::vector<float> translation_steps;
  std::vector<float> scale_steps;
  // This has a step for each morph target, or is empty if no weights are sent. One whose step is 0 stays at rest.
  std::vector<float> morph_steps;
};

// These convert a coding to its message and back. Reading fails if the message does not fit the skeleton.
void Write(const Coding& coding, v1::Coding& out);
absl::StatusOr<Coding> Read(const v1::Coding& message, const Skeleton& skeleton);

}  // namespace posecast::wire
