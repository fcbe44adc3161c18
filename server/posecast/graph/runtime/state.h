// How a program lays out its fields in a character's state.
//
// That state is one block of bytes without pointers, so it can be copied and hashed as it is. instance/state_block.h
// has the block itself, with the tail that follows the fields.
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

#include "posecast/base/assert.h"
#include "posecast/graph/limits.h"
#include "posecast/pose/transform.h"

namespace posecast::graph {

// A version of the way in which a character's state is hashed. Logs and journals record theirs. A hash covers the block
// as it lies in memory, so a new field needs a new scheme. So does a correction to the graph's behaviour, so that an
// old log is not blamed for replaying differently.
enum class HashScheme : uint8_t {
  kFirst = 1,        // The scheme of the first release.
  kWithWeapons = 2,  // Also covers weapons, arcs, and the records of twin events (see twin_events.h).
};
// The scheme of this release.
inline constexpr HashScheme kHashScheme = HashScheme::kWithWeapons;

// The position of a T among a program's fields. A field starts as zero bytes. T must have no padding, whose bytes would
// be undefined.
template <typename T>
struct Field {
  uint32_t offset = 0;

  // Returns an element of a field that is an array.
  Field operator[](size_t index) const { return {static_cast<uint32_t>(offset + index * sizeof(T))}; }
  // Returns the field in a block. For an attached program, `block` points to the start of that program's fields.
  T& In(std::byte* block) const { return *reinterpret_cast<T*>(block + offset); }
  const T& In(const std::byte* block) const { return *reinterpret_cast<const T*>(block + offset); }
};

// Validators for StateLayout::Add. Snapshots are untrusted input, so each field says which values it may hold.
inline constexpr auto kAnyValue = [](const auto& /*value*/) { return true; };
// Returns a validator that accepts the numbers from `lowest` to `highest`, inclusive.
constexpr auto Within(double lowest, double highest) {
  return [=](std::floating_point auto value) { return value >= lowest && value <= highest; };
}
inline constexpr auto kAnyWeight = Within(0, 1 + 1e-6);
inline constexpr auto kAnySpeed = Within(0, kMaxSpeed);
inline constexpr auto kNotNegative = Within(0, std::numeric_limits<double>::infinity());
// Accepts a count of loops or spans, which may be negative.
inline constexpr auto kAnyCount = [](double count) { return std::abs(count) <= 1e14; };
// Accepts a bool. It reads the byte, since reading a bool that is neither true nor false is undefined.
inline constexpr auto kAnyFlag = [](const bool& flag) { return *reinterpret_cast<const uint8_t*>(&flag) <= 1; };

// The lengths of the arrays in a state block's tail, which is the variable-size part after the fields.
struct TailSizes {
  uint32_t open_windows;
  uint32_t retired_programs;
  uint32_t frozen_poses;
  uint32_t frozen_operations;
};

// The progress of a fade from a frozen pose. See dissolve.h.
struct DissolveClock {
  enum class Kind : uint8_t { kCross, kInertial, kReload };

  double seconds;   // The time since the fade began.
  float duration;   // The fade's length, in seconds.
  uint16_t frozen;  // The frozen pose's id, or 0 if there is no fade.
  Kind kind;
  uint8_t padding;

  bool IsValid() const {
    return frozen == 0 || (kind <= Kind::kReload && duration > 0 && Within(0, duration)(seconds));
  }
};

// The table of one program's fields. Nodes add their fields while the program is compiled, and it is immutable
// afterwards.
class StateLayout {
 public:
  // Says that a field keeps its value in a reload, if the old graph has a field of the same name and `meaning`.
  struct ReloadKey {
    uint32_t origin;   // The origin of the field's node, or kWholeGraph. The value is lost if that node starts afresh.
    uint64_t meaning;  // A hash of what the value depends on, such as which clip a playhead is in.
  };
  // The origin of a field that belongs to no node.
  static constexpr uint32_t kWholeGraph = UINT32_MAX;
  // The meaning of a field that names a frozen pose, and so is kept only if the skeleton is.
  static constexpr uint64_t kNamesFrozenPose = UINT64_MAX;

  // One field. Its name says where in the graph it belongs, and stays the same when its offset changes. Snapshots store
  // these names.
  struct Entry {
    std::string name;
    uint32_t offset;
    uint32_t bytes;
    std::function<bool(const std::byte* field)> is_valid;  // Checks bytes that came from a snapshot.
    uint32_t alignment;
    HashScheme since = HashScheme::kFirst;  // The first scheme whose hashes cover the field.
    std::optional<ReloadKey> reload_key;    // Set if the field keeps its value in a reload.
  };

  // Every program's fields start with these, though only the main program's are used.
  static constexpr Field<Placement> kPlacement{0};
  static constexpr Field<double> kRate{sizeof(Placement)};  // The playback rate, where 1 is normal speed.
  static constexpr Field<TailSizes> kTail{kRate.offset + sizeof(double)};
  static constexpr Field<uint64_t> kTick{kTail.offset +
                                         sizeof(TailSizes)};  // The ticks since the character was spawned.
  static constexpr Field<uint64_t> kSeed{kTick.offset + sizeof(uint64_t)};  // The seed of the graph's random numbers.
  static constexpr Field<uint64_t> kTeleports{kSeed.offset + sizeof(uint64_t)};  // The count of teleports.
  static constexpr Field<DissolveClock> kDissolve{kTeleports.offset +
                                                  sizeof(uint64_t)};  // The fade from the previous graph.

  StateLayout() {
    Add<Placement>("placement", [](const Placement& at) { return std::abs(glm::length(at.rotation) - 1) < 1e-6; });
    Add<double>("rate", Within(0, kMaxRate));
    Add<TailSizes>("tail", std::not_fn(kAnyValue));  // A snapshot holds the tail's arrays instead.
    Add<uint64_t>("tick", kAnyValue);
    Add<uint64_t>("seed", kAnyValue);
    Add<uint64_t>("teleports", kAnyValue);
    Add<DissolveClock>("dissolve", &DissolveClock::IsValid);
    POSECAST_ASSERT(entries_.back().offset == kDissolve.offset);
  }

  // Adds a field of `count` elements. `is_valid` takes either one element, or a span of all of them.
  template <typename T, typename Test>
  Field<T> Add(std::string name, Test is_valid, size_t count = 1) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    const uint32_t offset = RoundUp(end_, alignof(T));
    end_ = offset + static_cast<uint32_t>(count * sizeof(T));
    entries_.push_back({std::move(name), offset, end_ - offset,
                        [is_valid, count](const std::byte* field) {
                          const std::span elements(reinterpret_cast<const T*>(field), count);
                          if constexpr (std::invocable<Test, const T&>) {
                            return std::ranges::all_of(elements, is_valid);
                          } else {
                            return is_valid(elements);
                          }
                        },
                        alignof(T)});
    return {offset};
  }

  // Returns the entry of a field, which must have at least one element.
  template <typename T>
  Entry& EntryOf(Field<T> field) {
    POSECAST_ASSERT(field.offset < end_);
    return std::ranges::upper_bound(entries_, field.offset, {}, &Entry::offset)[-1];
  }
  template <typename T>
  const Entry& EntryOf(Field<T> field) const {
    POSECAST_ASSERT(field.offset < end_);
    return std::ranges::upper_bound(entries_, field.offset, {}, &Entry::offset)[-1];
  }

  // Appends `fields` to `block` in the layout that they had under `scheme`, omitting the fields added since.
  void AppendAsOf(HashScheme scheme, const std::byte* fields, std::vector<std::byte>& block) const {
    for (const Entry& entry : entries_) {
      if (entry.since > scheme) continue;
      block.resize(RoundUp(static_cast<uint32_t>(block.size()), entry.alignment));
      block.insert(block.end(), fields + entry.offset, fields + entry.offset + entry.bytes);
    }
    block.resize(RoundUp(static_cast<uint32_t>(block.size()), kAlignment));
  }

  // Returns the total size of the fields.
  uint32_t bytes() const { return RoundUp(end_, kAlignment); }
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  static constexpr uint32_t kAlignment = 8;

  static uint32_t RoundUp(uint32_t bytes, uint32_t step) { return (bytes + step - 1) / step * step; }

  uint32_t end_ = 0;  // The offset just past the last field.
  std::vector<Entry> entries_;
};

}  // namespace posecast::graph
