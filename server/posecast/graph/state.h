// A character's state is one block of bytes without pointers, so that saving it is a copy and hashing it is a hash.
// This is its fixed part; instance.h has the tail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "posecast/pose/transform.h"

namespace posecast::graph {

// Where a T is in the block. It starts as zero bytes, and T must have no padding, whose bytes would be undefined.
template <typename T>
struct Field {
  uint32_t offset = 0;

  // Of an array.
  Field operator[](size_t index) const { return {static_cast<uint32_t>(offset + index * sizeof(T))}; }
  T& In(std::byte* block) const { return *reinterpret_cast<T*>(block + offset); }
  const T& In(const std::byte* block) const { return *reinterpret_cast<const T*>(block + offset); }
};

// How many of each thing the tail holds.
struct TailSizes {
  uint32_t open_windows;
  uint32_t retired_programs;
  uint32_t frozen_poses;
  uint32_t frozen_operations;
};

// A fade from a frozen pose: see dissolve.h.
struct DissolveClock {
  double seconds;
  float duration;
  uint32_t frozen;  // Its id, or 0 if there is no fade.
};

class StateLayout {
 public:
  // A name outlives an offset: it says where in the graph the field belongs.
  struct Entry {
    std::string name;
    uint32_t offset;
    uint32_t bytes;
  };

  // Every block starts with these.
  static constexpr Field<Placement> kPlacement{0};
  static constexpr Field<double> kRate{sizeof(Placement)};
  static constexpr Field<TailSizes> kTail{kRate.offset + sizeof(double)};
  static constexpr Field<uint64_t> kTick{kTail.offset + sizeof(TailSizes)};  // Since the character was spawned.
  static constexpr Field<uint64_t> kSeed{kTick.offset + sizeof(uint64_t)};
  static constexpr Field<uint64_t> kTeleports{kSeed.offset + sizeof(uint64_t)};
  static constexpr Field<DissolveClock> kDissolve{kTeleports.offset + sizeof(uint64_t)};  // From its last graph.

  StateLayout() {
    Add<Placement>("placement");
    Add<double>("rate");
    Add<TailSizes>("tail");
    Add<uint64_t>("tick");
    Add<uint64_t>("seed");
    Add<uint64_t>("teleports");
    Add<DissolveClock>("dissolve");
  }

  template <typename T>
  Field<T> Add(std::string name, size_t count = 1) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    const uint32_t offset = RoundUp(end_, alignof(T));
    end_ = offset + static_cast<uint32_t>(count * sizeof(T));
    entries_.push_back({std::move(name), offset, end_ - offset});
    return {offset};
  }

  uint32_t bytes() const { return RoundUp(end_, kAlignment); }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  static constexpr uint32_t kAlignment = 8;

  static uint32_t RoundUp(uint32_t bytes, uint32_t step) { return (bytes + step - 1) / step * step; }

  uint32_t end_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace posecast::graph
