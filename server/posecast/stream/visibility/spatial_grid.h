// Finds the characters within a radius, for subscribers' views.
#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/world/world_view.h"

namespace posecast {

// A spatial hash of a world's characters, on the horizontal plane. It is rebuilt on the first query of each tick, so a
// tick without queries costs nothing.
class SpatialGrid {
 public:
  explicit SpatialGrid(const WorldView& world) : world_(world) {}

  // Calls `visit` for each character within `radius` metres of `centre`, in no particular order. It passes the
  // character's index in World::characters().
  void VisitWithin(double radius, const glm::dvec3& centre,
                   absl::FunctionRef<void(size_t index, double distance)> visit);

  // Makes the next query rebuild the grid. Call it when the world has been restored, since tick numbers may then
  // repeat.
  void Invalidate() { tick_ = UINT64_MAX; }

 private:
  // One character in the grid. `index` is its index in World::characters().
  struct Entry {
    glm::dvec3 position;
    glm::ivec2 cell;
    uint32_t index;
  };

  void Rebuild();
  // Hashes `cell` to the index of a bucket. Several cells may share a bucket.
  size_t BucketOf(const glm::ivec2& cell) const;

  const WorldView& world_;
  uint64_t tick_ = 0;             // The tick that the grid was built for.
  std::vector<Entry> entries_;    // The characters, sorted by bucket.
  std::vector<uint32_t> starts_;  // The index of each bucket's first entry, and then the number of entries.
};

}  // namespace posecast
