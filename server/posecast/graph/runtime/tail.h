#pragma once

#include <cstddef>
#include <span>

#include "posecast/graph/runtime/event_log.h"
#include "posecast/graph/runtime/frozen_poses.h"
#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

// The part of a character's block whose size changes from tick to tick: its arrays, one after another.
class Tail {
 public:
  Tail(const std::byte* block, uint32_t offset) : sizes_(StateLayout::kTail.In(block)), start_(block + offset) {}

  static size_t Bytes(const TailSizes& sizes) {
    return sizes.open_windows * sizeof(KeptWindow) + sizes.retired_programs * sizeof(uint64_t) +
           sizes.frozen_poses * sizeof(FrozenPoses::Pose) + sizes.frozen_operations * sizeof(Operation);
  }

  std::span<const KeptWindow> windows() const { return Array<KeptWindow>({}, sizes_.open_windows); }
  std::span<const FrozenPoses::Pose> poses() const {
    return Array<FrozenPoses::Pose>({sizes_.open_windows, sizes_.retired_programs}, sizes_.frozen_poses);
  }
  std::span<const Operation> operations() const {
    return Array<Operation>({sizes_.open_windows, sizes_.retired_programs, sizes_.frozen_poses},
                            sizes_.frozen_operations);
  }

 private:
  template <typename T>
  std::span<const T> Array(const TailSizes& before, size_t count) const {
    return {reinterpret_cast<const T*>(start_ + Bytes(before)), count};
  }

  TailSizes sizes_;
  const std::byte* start_;
};

}  // namespace posecast::graph
