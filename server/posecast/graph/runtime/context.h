// What a node can reach as it runs: its character's fields through a Context, and its thread's Workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/base/assert.h"
#include "posecast/graph/arcs/arcs.h"
#include "posecast/graph/clips/played_clip.h"
#include "posecast/graph/clips/sync.h"
#include "posecast/graph/program.h"
#include "posecast/graph/runtime/event_log.h"
#include "posecast/graph/runtime/frozen_poses.h"
#include "posecast/graph/runtime/recipe_writer.h"
#include "posecast/graph/runtime/warp_request.h"
#include "posecast/pose/exact_pose.h"

namespace posecast::graph {

class Context;
class Machine;
class Resumption;

// What a graph can read of its character's ragdoll.
struct Posture {
  bool is_limp = false;
  bool is_face_up = false;  // Whether the ragdoll lies on its back, or did when it was last limp.
};

// The scratch memory for running graphs, which is not part of any character's state. Keep one for each thread. Once it
// has been used for a few ticks, it does not allocate.
struct Workspace {
  // Invalidates the cached results of the graph's named values, except for those in the first `kept_cells` cells. Also
  // grows the cache to at least `cells` cells.
  void InvalidateValues(size_t cells, size_t kept_cells = 0) {
    POSECAST_ASSERT(kept_cells <= cells);
    if (value_cells.size() < cells) {
      value_cells.resize(cells);
      value_stamps.resize(cells);
    }
    ++stamp;
    for (size_t cell = 0; cell < kept_cells; ++cell) value_stamps[cell] += value_stamps[cell] + 1 == stamp ? 1 : 0;
  }

  // Clears the scratch `recipe` and returns a writer for it. Use this to freeze a pose in the middle of a tick.
  RecipeWriter NewRecipe(uint8_t library, bool in_layer) {
    recipe.clear();
    return {recipe, library, in_layer, !arcs.arcs.empty()};
  }

  double tick_seconds = 0;  // The length of the tick that is running, before the character's playback rate is applied.
  // Whether conditions may be evaluated by their decisions, which are fast range tests (see decision.h). A decision
  // reads parameters directly, bypassing the values that were cached from them. So this is false on a tick whose
  // commands may change a parameter after a value has read it.
  bool uses_decisions = true;
  // Whether this tick may have changed which states are active, or which graphs run.
  bool has_changed_structure = false;
  // Whether a state has been entered or a graph replaced on this tick. Most commands do not set this.
  bool has_changed_states = false;
  // While this is set, a machine calls it instead of taking a transition. Explain() sets it.
  const absl::FunctionRef<void(const Machine&, const Context&)>* on_transitions = nullptr;
  // Set only during a reload. Nodes that start then ask it for the progress that they had in the old graph.
  Resumption* resumption = nullptr;

  std::span<const Library* const> libraries;  // The libraries that the character's recipes name.
  Placement last_placement;                   // Where the character was before this tick's commands.
  Posture posture;

  EventLog events;
  ClipWatch clips;
  std::vector<WarpRequest> warps;  // What this tick's warp nodes have asked for.
  ExactPose exact;                 // Finds a joint for the few nodes that need one.
  FrozenPoses frozen;
  ArcWorkspace arcs;
  std::vector<WeightedSpans> followers;    // The clips of the sync group that is being weighed.
  std::vector<Operation> recipe;           // A recipe that is being frozen, or whose arcs are being tracked.
  std::vector<Operation> history_recipes;  // Recipes that are on their way to a world's history.

  // The cached result of each named value. A result is valid while the stamp of its first cell equals `stamp`.
  std::vector<double> value_cells;
  std::vector<uint64_t> value_stamps;
  uint64_t stamp = 0;
};

// The graph that game code has attached to one slot of a character's main graph, and where its state is stored.
struct Attachment {
  // A parameter of the attached graph that is fed by a parameter or value of the main graph.
  struct Inherited {
    const Parameter* parameter;  // The attached graph's parameter.
    const Symbol* from;          // The main graph's parameter or value.
  };

  const Program* program = nullptr;  // Null in an empty slot.
  uint32_t offset = 0;               // Where the graph's fields start in the character's block, in bytes.
  uint32_t first_value = 0;          // The index of the graph's first cell in Workspace::value_cells.
  std::vector<Inherited> inherited;
};

// Gives nodes access to one running program of one character: either its main graph, or one that is attached to it. It
// owns nothing, and is valid until the character's StateBlock is laid out again or resized.
class Context {
 public:
  Context(const Program& program, std::byte* block, std::span<const Attachment> attachments, Workspace& workspace,
          double scale)
      : program_(&program),
        block_(block),
        fields_(block),
        attachments_(attachments),
        workspace_(&workspace),
        scale_(scale) {}

  // Returns one of this program's fields.
  template <typename T>
  T& operator[](Field<T> field) {
    return field.In(fields_);
  }

  template <typename T>
  const T& operator[](Field<T> field) const {
    return field.In(fields_);
  }

  const std::byte* fields() const { return fields_; }
  const Program& program() const { return *program_; }
  const Placement& placement() const { return StateLayout::kPlacement.In(block_); }
  // Returns the character's size. Recipes and root motion are at the rig's own size, so divide real metres by this.
  double scale() const { return scale_; }
  // Returns how many ticks have passed since the character was spawned.
  uint64_t tick() const { return StateLayout::kTick.In(block_); }
  // Returns how many times the character has been teleported.
  uint64_t teleports() const { return StateLayout::kTeleports.In(block_); }
  // Returns the time by which the whole character advances on this tick, whatever the speed of a branch.
  double seconds() const { return workspace_->tick_seconds * StateLayout::kRate.In(block_); }
  // Returns a random number from 0 up to 1. It depends only on the character's seed, its tick, and `site`, which
  // identifies the part of the graph that is asking.
  double Chance(uint64_t site) const {
    return static_cast<double>(Scramble(Scramble(Scramble(StateLayout::kSeed.In(block_)) + tick()) + site + library_) >>
                               11) *
           0x1p-53;
  }
  // Returns the state of a stateful expression function, such as spring(). Evaluating an expression may change only
  // such fields, so this gives write access even through a const context.
  template <typename T>
  T& memory(Field<T> field) const {
    return field.In(fields_);
  }
  Workspace& workspace() const { return *workspace_; }
  EventLog& events() const { return workspace_->events; }

  // Returns the program's library index: 0 for the main graph, and 1 plus the slot's index for an attached one.
  uint8_t library() const { return library_; }
  // Returns the index of this program's first cell in Workspace::value_cells.
  uint32_t first_value() const { return first_value_; }

  // Returns what the slot holds, or null if it is empty. The slots of an attached graph are always empty.
  const Attachment* attachment(size_t slot) const {
    return slot < attachments_.size() && attachments_[slot].program != nullptr ? &attachments_[slot] : nullptr;
  }

  // Returns the context of the graph that is attached to the slot. `slot_origin` is the origin of the slot's node.
  Context Enter(size_t slot, uint32_t slot_origin) const {
    POSECAST_ASSERT(attachment(slot) != nullptr);
    const Attachment& attached = attachments_[slot];
    Context inner(*attached.program, block_, {}, *workspace_, scale_);
    inner.fields_ += attached.offset;
    inner.library_ = static_cast<uint8_t>(slot + 1);
    inner.first_value_ = attached.first_value;
    inner.first_origin_ = Origin(slot_origin) + 1;
    inner.origin_step_ = 1;
    return inner;
  }

  // Copies all the fields that this context reaches into `block`, and returns a context for the copy.
  Context CopyInto(std::vector<std::byte>& block, Workspace& workspace) const {
    const std::byte* end = fields_ + program_->layout.bytes();
    for (const Attachment& attached : attachments_) {
      if (attached.program != nullptr) end = block_ + attached.offset + attached.program->layout.bytes();
    }
    block.assign(static_cast<const std::byte*>(block_), end);
    Context copy = *this;
    copy.block_ = block.data();
    copy.fields_ = block.data() + (fields_ - block_);
    copy.workspace_ = &workspace;
    return copy;
  }

  // Converts an origin in this program to one that is unique in the character. The main graph's origins are spread out,
  // so that all of an attached graph's fit inside the range of its slot.
  uint32_t Origin(uint32_t own) const { return first_origin_ + own * origin_step_; }
  // Converts a range of this program's origins, as Origin() does.
  OriginRange Range(OriginRange own) const { return {Origin(own.first), Origin(own.end)}; }
  // Returns the key of an event from this program's `origin`. `type` is an index in the program's event_types.
  EventKey Key(uint32_t origin, uint32_t type) const { return {Origin(origin), library_, type}; }

 private:
  // Mixes the bits, as the SplitMix64 generator does.
  static constexpr uint64_t Scramble(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  const Program* program_;
  std::byte* block_;   // The start of the character's block.
  std::byte* fields_;  // The start of this program's fields in that block.
  std::span<const Attachment> attachments_;
  Workspace* workspace_;
  double scale_;
  uint32_t first_value_ = 0;
  uint32_t first_origin_ = 0;       // The character-wide origin of this program's origin 0.
  uint32_t origin_step_ = 1 << 16;  // The gap between this program's origins once they are made character-wide.
  uint8_t library_ = 0;
};

}  // namespace posecast::graph
