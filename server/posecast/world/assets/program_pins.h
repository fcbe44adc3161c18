// Decides how long a world must keep each version of a program alive after a reload has replaced it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance/instance.h"
#include "posecast/world/tick/tick_runs.h"

namespace posecast::world_internal {

// Keeps alive the versions of programs that a world's recent past points into. Only the world's thread uses it.
//
// A world's history, events and waiting commands hold plain pointers. Each leads either into the catalog that the world
// last used, or into a program that is pinned here. A pin has the range of runs (see TickRuns) in which characters may
// have had its program. The pin is released once the world keeps no tick from any of those runs.
class ProgramPins {
 public:
  using Programs = std::vector<std::shared_ptr<const graph::Program>>;
  // A function that calls its argument with the instance of each character in the world.
  using ForEachInstance = absl::FunctionRef<void(absl::FunctionRef<void(const graph::Instance&)>)>;

  // The world must look back on fewer than `kept_ticks` ticks.
  ProgramPins(std::shared_ptr<const graph::Catalog> catalog, size_t kept_ticks)
      : catalog_(std::move(catalog)), kept_ticks_(kept_ticks) {
    RebuildLease();
  }

  // Notes that the world has taken something from this catalog. If that is a new catalog, the programs of the previous
  // one are pinned. So a catalog that the world never uses leaves no pins.
  void Use(const std::shared_ptr<const graph::Catalog>& catalog) {
    if (catalog != catalog_) SwitchCatalog(catalog);
  }
  // Pins the programs of a character that has been restored, which may be of any edition.
  void Pin(const graph::Instance& instance);
  // Notes that the tick has run, and gives that run its number. Call it on each tick.
  TickRuns NoteTick(uint64_t tick);
  // Notes that the world has been restored to that tick.
  void NoteRestore(uint64_t tick, bool is_rollback);
  // Unpins and returns the programs that no character has, and that neither a kept tick nor any of `other_runs` can
  // point into. No graph command may be waiting, since those point into programs too.
  Programs Release(std::vector<uint64_t> other_runs, ForEachInstance for_each_instance);

  // Returns an owner of all that the world points into now. Whenever that set changes, this returns another object.
  const std::shared_ptr<const void>& lease() const { return lease_; }

 private:
  // A program, and the range of runs in which characters may have had it.
  struct Pinned {
    std::shared_ptr<const graph::Program> program;
    uint64_t first_run = 0;
    std::optional<uint64_t> last_run;  // Absent while a character may have the program.
  };
  // The runs that a tick's kept events and its history are from, or 0 for none. A restore rewrites only the history.
  struct KeptTick {
    uint64_t events = 0;
    uint64_t history = 0;
  };

  void SwitchCatalog(const std::shared_ptr<const graph::Catalog>& catalog);
  void RebuildLease();

  std::shared_ptr<const graph::Catalog> catalog_;  // The catalog that the world last used.
  uint64_t run_ = 1;                               // The number of the latest run.
  uint64_t catalog_since_ = 0;                     // The run in which the world first used `catalog_`.
  std::vector<KeptTick> kept_ticks_;               // A ring, indexed by tick.
  // The first run of each program that `catalog_` took over unchanged from an earlier edition.
  std::map<const graph::Program*, uint64_t> older_than_catalog_;
  std::map<const graph::Program*, Pinned> pins_;
  // The program that Pin() last found in `catalog_`. It saves looking the same one up for each character.
  const graph::Program* last_of_catalog_ = nullptr;
  std::shared_ptr<const void> lease_;
};

}  // namespace posecast::world_internal
