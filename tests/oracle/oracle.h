// The reference evaluator of recipes, for tests and benchmarks.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include <glm/mat4x4.hpp>

#include "posecast/pose/recipe.h"
#include "posecast/pose/skeleton.h"

namespace posecast {

// A simple reference implementation of the pose kernels. It runs recipes with glm and one joint at a time. The kernels
// must agree with it, and are benchmarked against it. It throws on procedural operations such as IK, whose tests check
// the resulting geometry instead.
class Oracle {
 public:
  explicit Oracle(const Skeleton& skeleton) : skeleton_(skeleton), model_(skeleton.size()) {}

  // These run `recipe`. LocalPose returns each joint relative to its parent, and ModelPose in model space. The result
  // is valid until the next call.
  std::span<const Transform> LocalPose(const Recipe& recipe);
  std::span<const glm::mat4> ModelPose(const Recipe& recipe);

 private:
  using Pose = std::vector<Transform>;

  // Returns a clip's keys as floats. Each clip is unpacked only once.
  const std::vector<Pose>& KeysOf(const Clip& clip);
  // Pushes a pose onto the stack, and returns it for the caller to overwrite.
  Pose& Push();
  // Pushes the pose of `clip` at `time` seconds.
  void Sample(const Clip& clip, float time);

  const Skeleton& skeleton_;
  std::unordered_map<const Clip*, std::vector<Pose>> keys_;
  std::vector<Pose> stack_;
  size_t depth_ = 0;  // The number of poses of `stack_` that are in use.
  std::vector<glm::mat4> model_;
};

}  // namespace posecast
