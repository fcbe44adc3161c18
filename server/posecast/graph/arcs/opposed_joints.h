// Finds the few joints on which a recipe may mix rotations that are half a turn apart. Only those need an arc.
#pragma once

#include <array>
#include <cstdint>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// A set of joints that allocates nothing. Joints 128 apart share a bit, so it may hold more joints than were added.
struct JointSet {
  void Add(int joint) { words[joint / 64 % 2] |= uint64_t{1} << (joint % 64); }
  bool Contains(int joint) const { return (words[joint / 64 % 2] >> (joint % 64) & 1) != 0; }
  bool empty() const { return words[0] == 0 && words[1] == 0; }

  std::array<uint64_t, 2> words{};
};

// Returns the joints on which the recipe may mix opposed rotations. The answer depends on the recipe's clips and masks
// and on how it mixes them, but not on its times or exact weights. So it is cached, and most calls only look it up. The
// recipe's libraries must be a world's. Any thread may call this.
JointSet FindOpposedJoints(const Recipe& recipe, const Skeleton& skeleton);

}  // namespace posecast::graph
