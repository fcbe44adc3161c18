#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/world/world.h"

namespace posecast {

// Finds a world's characters by where they are: a hashed grid over the ground, rebuilt on ticks when it is asked.
class Grid {
 public:
  explicit Grid(const World& world) : world_(world) {}

  // In no particular order.
  void VisitWithin(double radius, const glm::dvec3& centre,
                   absl::FunctionRef<void(size_t place, double distance)> visit);

  // The world's ticks are no longer those that it has seen.
  void Forget() { tick_ = UINT64_MAX; }

 private:
  struct Entry {
    glm::dvec3 position;
    glm::ivec2 cell;
    uint32_t place;
  };

  void Rebuild();
  size_t BucketOf(const glm::ivec2& cell) const;

  const World& world_;
  uint64_t tick_ = 0;
  std::vector<Entry> entries_;    // By bucket.
  std::vector<uint32_t> starts_;  // Of each bucket, and then the end.
};

}  // namespace posecast
