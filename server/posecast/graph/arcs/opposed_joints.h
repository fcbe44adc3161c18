// Finds the few joints on which a recipe may mix *opposed* rotations: those that are about half a turn apart, where the
// shortest arc can flip. Only those joints need an Arc (see arcs.h).
#pragma once

#include <array>
#include <cstdint>

#include "posecast/pose/recipe.h"

namespace posecast::graph {

// A fixed-size bit set of joints. Joints whose indices are 128 apart share a bit, so Contains can give false positives.
struct JointSet {
  void Add(int joint) { words[joint / 64 % 2] |= uint64_t{1} << (joint % 64); }
  bool Contains(int joint) const { return (words[joint / 64 % 2] >> (joint % 64) & 1) != 0; }
  bool empty() const { return words[0] == 0 && words[1] == 0; }

  std::array<uint64_t, 2> words{};
};

// Returns the joints on which `recipe` may mix opposed rotations. The answer depends on the recipe's clips and masks
// and on how it mixes them, but not on its times or exact weights, so it is cached. The recipe's libraries must be a
// world's, since a client's have no clip extents. It is thread-safe.
JointSet FindOpposedJoints(const Recipe& recipe, const Skeleton& skeleton);

}  // namespace posecast::graph
