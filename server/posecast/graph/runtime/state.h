// A character's state is one block of bytes without pointers, so that saving it is a copy and hashing it is a hash.
// This is its fixed part; instance.h has the tail.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "posecast/graph/limits.h"
#include "posecast/pose/transform.h"

namespace posecast::graph {

// A way of hashing a character's state, which logs and journals name. A hash covers the block as it lies in memory, so
// a new field takes a new scheme. So does a corrected rule, which an old log must not be blamed for.
enum class HashScheme : uint8_t {
  kFirst = 1,        // Of the first release.
  kWithWeapons = 2,  // Also covers weapons, arcs, and the records of twin events.
};
inline constexpr HashScheme kHashScheme = HashScheme::kWithWeapons;

// Where a T is in the block. It starts as zero bytes, and T must have no padding, whose bytes would be undefined.
template <typename T>
struct Field {
  uint32_t offset = 0;

  // Of an array.
  Field operator[](size_t index) const { return {static_cast<uint32_t>(offset + index * sizeof(T))}; }
  T& In(std::byte* block) const { return *reinterpret_cast<T*>(block + offset); }
  const T& In(const std::byte* block) const { return *reinterpret_cast<const T*>(block + offset); }
};

// Snapshots come from outside, so each field says what it may hold: by a test of one element, or of all of them.
inline constexpr auto kAnyValue = [](const auto& /*value*/) { return true; };
constexpr auto Within(double lowest, double highest) {
  return [=](std::floating_point auto value) { return value >= lowest && value <= highest; };
}
inline constexpr auto kAnyWeight = Within(0, 1 + 1e-6);
inline constexpr auto kAnySpeed = Within(0, kMaxSpeed);
inline constexpr auto kNotNegative = Within(0, std::numeric_limits<double>::infinity());
// Of loops or spans.
inline constexpr auto kAnyCount = [](double count) { return std::abs(count) <= 1e14; };
// By its byte, since a bool that is neither may not be read.
inline constexpr auto kAnyFlag = [](const bool& flag) { return *reinterpret_cast<const uint8_t*>(&flag) <= 1; };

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

  bool IsSound() const { return frozen == 0 || (duration > 0 && Within(0, duration)(seconds)); }
};

class StateLayout {
 public:
  // Says that a field keeps its value in a reload, if the old graph has a field of the same name and `meaning`.
  struct Kept {
    uint32_t origin;   // Of its node, which must not have started afresh; or kWholeGraph.
    uint64_t meaning;  // A hash of what the value depends on, such as which clip a playhead is in.
  };
  static constexpr uint32_t kWholeGraph = UINT32_MAX;
  // The meaning of a field that names a frozen pose, and so is kept only if the skeleton is.
  static constexpr uint64_t kNamesFrozenPose = UINT64_MAX;

  // A name outlives an offset: it says where in the graph the field belongs.
  struct Entry {
    std::string name;
    uint32_t offset;
    uint32_t bytes;
    std::function<bool(const std::byte* field)> is_sound;
    uint32_t alignment;
    HashScheme since = HashScheme::kFirst;
    std::optional<Kept> kept;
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
    Add<Placement>("placement", [](const Placement& at) { return std::abs(glm::length(at.rotation) - 1) < 1e-6; });
    Add<double>("rate", Within(0, kMaxRate));
    Add<TailSizes>("tail", std::not_fn(kAnyValue));  // It is saved in its parts.
    Add<uint64_t>("tick", kAnyValue);
    Add<uint64_t>("seed", kAnyValue);
    Add<uint64_t>("teleports", kAnyValue);
    Add<DissolveClock>("dissolve", &DissolveClock::IsSound);
  }

  template <typename T, typename Test>
  Field<T> Add(std::string name, Test is_sound, size_t count = 1) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    const uint32_t offset = RoundUp(end_, alignof(T));
    end_ = offset + static_cast<uint32_t>(count * sizeof(T));
    entries_.push_back({std::move(name), offset, end_ - offset,
                        [is_sound, count](const std::byte* field) {
                          const std::span elements(reinterpret_cast<const T*>(field), count);
                          if constexpr (std::invocable<Test, const T&>) {
                            return std::ranges::all_of(elements, is_sound);
                          } else {
                            return is_sound(elements);
                          }
                        },
                        alignof(T)});
    return {offset};
  }

  // The field must not be empty.
  template <typename T>
  Entry& EntryOf(Field<T> field) {
    return std::ranges::upper_bound(entries_, field.offset, {}, &Entry::offset)[-1];
  }
  template <typename T>
  const Entry& EntryOf(Field<T> field) const {
    return std::ranges::upper_bound(entries_, field.offset, {}, &Entry::offset)[-1];
  }

  // Appends the fields as they lay in memory under an earlier scheme, without those that have been added since.
  void AppendAsOf(HashScheme scheme, const std::byte* fields, std::vector<std::byte>& block) const {
    for (const Entry& entry : entries_) {
      if (entry.since > scheme) continue;
      block.resize(RoundUp(static_cast<uint32_t>(block.size()), entry.alignment));
      block.insert(block.end(), fields + entry.offset, fields + entry.offset + entry.bytes);
    }
    block.resize(RoundUp(static_cast<uint32_t>(block.size()), kAlignment));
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
