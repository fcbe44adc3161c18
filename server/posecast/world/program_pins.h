#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/instance.h"
#include "posecast/world/world_event.h"

namespace posecast {

// Keeps alive the versions of programs that a world's recent past points into.
//
// A world's history, events and waiting orders hold plain pointers. Each leads into the catalog that the world last
// used, or into a program that is pinned here. The world numbers each run of a tick. A pin has the range of runs in
// which characters may have had its program, and is released once the world keeps no tick from any of those runs.
class ProgramPins {
 public:
  using Programs = std::vector<std::shared_ptr<const graph::Program>>;
  // Calls its argument with each character of the world.
  using Characters = absl::FunctionRef<void(absl::FunctionRef<void(const graph::Instance&)>)>;

  // The world looks back on fewer than `kept_ticks`.
  ProgramPins(std::shared_ptr<const graph::Catalog> catalog, size_t kept_ticks)
      : catalog_(std::move(catalog)), kept_ticks_(kept_ticks) {
    Renew();
  }

  // Call this when the world takes anything from a catalog. A catalog that it never uses leaves no pins.
  void Use(const std::shared_ptr<const graph::Catalog>& catalog) {
    if (catalog != catalog_) Replace(catalog);
  }
  // Pins the programs of a character that has been restored.
  void Pin(const graph::Instance& instance);
  // Call this on each tick.
  TickRuns NoteTick(uint64_t tick);
  // Call this when the world has been restored to that tick.
  void NoteRestore(uint64_t tick, bool is_rollback);
  // Notes which programs no character has any more, and returns those that neither a kept tick nor one of `other_runs`
  // can point into. No order may be waiting.
  Programs Release(std::vector<uint64_t> other_runs, Characters characters);

  // Whoever holds this keeps alive all that the world points into now. It is replaced whenever that changes.
  const std::shared_ptr<const void>& lease() const { return lease_; }

 private:
  struct Pinned {
    std::shared_ptr<const graph::Program> program;
    uint64_t first_run = 0;
    std::optional<uint64_t> last_run;  // Absent while a character may have the program.
  };
  // The runs that a tick's events and its history are from. A restore rewrites only the history. 0 stands for none.
  struct KeptTick {
    uint64_t events = 0;
    uint64_t history = 0;
  };

  void Replace(const std::shared_ptr<const graph::Catalog>& catalog);
  void Renew();

  std::shared_ptr<const graph::Catalog> catalog_;
  uint64_t run_ = 1;
  uint64_t catalog_since_ = 0;                                    // A run.
  std::vector<KeptTick> kept_ticks_;                              // A ring, by tick.
  std::map<const graph::Program*, uint64_t> older_than_catalog_;  // The first runs of programs that it has inherited.
  std::map<const graph::Program*, Pinned> pins_;
  const graph::Program* last_of_catalog_ = nullptr;  // Saves looking the same program up for each character.
  std::shared_ptr<const void> lease_;
};

}  // namespace posecast
