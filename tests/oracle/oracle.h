// The reference evaluator of recipes, for tests and benchmarks.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include <glm/mat4x4.hpp>

#include "posecast/pose/recipe.h"
#include "posecast/pose/skeleton.h"

namespace posecast {

// Runs recipes the plain way, with glm and one joint at a time. The kernels must agree with it, and are timed against
// it. It leaves out the procedural operations, which are tested by their geometry.
class Oracle {
 public:
  explicit Oracle(const Skeleton& skeleton) : skeleton_(skeleton), model_(skeleton.size()) {}

  // These run the recipe, and return each joint relative to its parent, or to the character. The result is good until
  // the next call.
  std::span<const Transform> LocalPose(const Recipe& recipe);
  std::span<const glm::mat4> ModelPose(const Recipe& recipe);

 private:
  using Pose = std::vector<Transform>;

  // Returns a clip's keys as floats. Each clip is unpacked only once.
  const std::vector<Pose>& KeysOf(const Clip& clip);
  Pose& Push();
  void Sample(const Clip& clip, float time);

  const Skeleton& skeleton_;
  std::unordered_map<const Clip*, std::vector<Pose>> keys_;
  std::vector<Pose> stack_;
  size_t depth_ = 0;
  std::vector<glm::mat4> model_;
};

}  // namespace posecast
