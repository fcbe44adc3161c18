// Remembers which windows a character had open and which states it was in, for as long as hit queries can look back.
#pragma once

#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "posecast/graph/instance/instance.h"

namespace posecast::world_internal {

// One character's recent windows and states, each with the times at which it began and ended. Times are in ticks, and
// may be fractional. It is written only when something changes, by the thread that advances the character.
class Activity {
 public:
  // Starts with what the character is doing on `tick`.
  Activity(const graph::Instance& instance, uint64_t tick);

  // Forgets everything, and starts again as the constructor does.
  void Restart(const graph::Instance& instance, uint64_t tick);
  // Forgets all that ended before `tick`.
  void ForgetBefore(double tick);
  // Undoes all that happened after `tick`, for a rollback.
  void ReturnTo(uint64_t tick);
  // Brings the windows up to date with the end of `tick`. `events` are that tick's, and give the times of the changes.
  void UpdateWindows(const graph::Instance& instance, uint64_t tick, std::span<const graph::DeliveredEvent> events);
  // Brings the states up to date with the end of `tick`.
  void UpdateStates(const graph::Instance& instance, uint64_t tick);

  bool HasWindow(const std::string& name, double tick) const;
  // Returns the names of the windows that were open at `tick`, sorted.
  std::vector<std::string> WindowsAt(double tick) const;
  // Returns the states at `tick`, sorted by machine.
  std::vector<ActiveState> StatesAt(double tick) const;

 private:
  // One window or state. Its names belong to a program, which the world keeps for as long as it can look back.
  struct Span {
    bool Holds(double tick) const;
    bool is_open() const;

    const std::string* name;
    const std::string* machine;  // Null for a window.
    const std::string* slot;     // The slot that the machine is in, or null.
    double begin;
    double end;  // Infinite until it has ended.
  };

  // Most characters never have more spans than this. One that does borrows the room from a pool that all share, so that
  // a steady tick does not allocate.
  static constexpr size_t kUsualSpans = 16;

  absl::InlinedVector<Span, kUsualSpans, std::pmr::polymorphic_allocator<Span>> spans_;
};

}  // namespace posecast::world_internal
