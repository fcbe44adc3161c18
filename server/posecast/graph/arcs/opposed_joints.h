// Finds the few joints on which a recipe may mix rotations that are half a turn apart. Only those need an arc.
#pragma once

#include <array>
#include <cstdint>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// A set of joints that takes no memory of its own. Joints 128 apart share a bit, so it may hold more than was added.
struct JointSet {
  void Add(int joint) { words[joint / 64 % 2] |= uint64_t{1} << (joint % 64); }
  bool Contains(int joint) const { return (words[joint / 64 % 2] >> (joint % 64) & 1) != 0; }
  bool empty() const { return words[0] == 0 && words[1] == 0; }

  std::array<uint64_t, 2> words{};
};

// The answer depends on the recipe's clips and masks and on how it mixes them, but not on its times or exact weights.
// So it is remembered, and most calls only look it up. The recipe's libraries must be a world's.
JointSet FindOpposedJoints(const Recipe& recipe, const Skeleton& skeleton);

}  // namespace posecast::graph
