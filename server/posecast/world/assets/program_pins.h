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
// A world's history, events and waiting commands hold raw pointers. Each points either into the catalog that the world
// last used, or into a program that is pinned here. A pin records the range of runs in which characters may have used
// its program. (A run is one execution of a tick: see TickRuns.) The pin is released once the world keeps no tick from
// any of those runs.
class ProgramPins {
 public:
  using Programs = std::vector<std::shared_ptr<const graph::Program>>;
  // A function that calls its argument with the instance of each character in the world.
  using ForEachInstance = absl::FunctionRef<void(absl::FunctionRef<void(const graph::Instance&)>)>;

  // `kept_ticks` must exceed the number of past ticks that the world's history and events keep.
  ProgramPins(std::shared_ptr<const graph::Catalog> catalog, size_t kept_ticks)
      : catalog_(std::move(catalog)), kept_ticks_(kept_ticks) {
    RebuildLease();
  }

  // Records that the world now points into `catalog`. If it is a new catalog, the programs of the previous one are
  // pinned. So a catalog that the world never uses leaves no pins.
  void Use(const std::shared_ptr<const graph::Catalog>& catalog) {
    if (catalog != catalog_) SwitchCatalog(catalog);
  }
  // Pins the programs of a character that has been restored, which may be of any edition.
  void Pin(const graph::Instance& instance);
  // Records a new run of `tick`, and returns the numbers of this run and of the tick's previous run. Call it on each
  // tick.
  TickRuns NoteTick(uint64_t tick);
  // Records that the world has been restored to `tick`. Only a rollback keeps the other ticks' runs.
  void NoteRestore(uint64_t tick, bool is_rollback);
  // Unpins and returns the programs that no character uses, and that neither a kept tick nor any of `other_runs` can
  // point into. No graph command may be waiting, since those point into programs too.
  Programs Release(std::vector<uint64_t> other_runs, ForEachInstance for_each_instance);

  // Returns a handle that keeps alive the catalog and all pinned programs. It is replaced whenever that set changes.
  const std::shared_ptr<const void>& lease() const { return lease_; }

 private:
  // A program, and the range of runs in which characters may have used it.
  struct Pinned {
    std::shared_ptr<const graph::Program> program;
    uint64_t first_run = 0;
    std::optional<uint64_t> last_run;  // Absent while a character may have the program.
  };
  // The runs that produced one past tick's stored events and its history, or 0 for none. A restore rewrites only the
  // history.
  struct KeptTick {
    uint64_t events = 0;
    uint64_t history = 0;
  };

  // Makes `catalog` current, and pins the previous catalog's programs that `catalog` does not have.
  void SwitchCatalog(const std::shared_ptr<const graph::Catalog>& catalog);
  // Replaces `lease_` with a handle that owns `catalog_` and every pinned program.
  void RebuildLease();

  std::shared_ptr<const graph::Catalog> catalog_;  // The catalog that the world last used.
  uint64_t run_ = 1;                               // The number of the latest run.
  uint64_t catalog_since_ = 0;                     // The run in which the world first used `catalog_`.
  std::vector<KeptTick> kept_ticks_;               // A ring buffer, indexed by tick.
  // The first run of each program that `catalog_` took over unchanged from an earlier edition.
  std::map<const graph::Program*, uint64_t> older_than_catalog_;
  std::map<const graph::Program*, Pinned> pins_;
  // The program that Pin() last found in `catalog_`. It saves looking the same one up for each character.
  const graph::Program* last_of_catalog_ = nullptr;
  std::shared_ptr<const void> lease_;
};

}  // namespace posecast::world_internal
