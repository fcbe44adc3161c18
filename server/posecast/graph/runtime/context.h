#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/arcs/arcs.h"
#include "posecast/graph/clips/sync.h"
#include "posecast/graph/program.h"
#include "posecast/graph/runtime/event_log.h"
#include "posecast/graph/runtime/frozen_poses.h"
#include "posecast/graph/runtime/recipe_writer.h"

namespace posecast::graph {

class Context;
class Machine;
class Resumption;

// What running a graph needs that is not a character's state. Keep one for each thread: once warm, it does not
// allocate.
struct Workspace {
  // Makes room for a character's values, and has them computed afresh, but for the first `kept_cells`.
  void ForgetValues(size_t cells, size_t kept_cells = 0) {
    if (value_cells.size() < cells) {
      value_cells.resize(cells);
      value_stamps.resize(cells);
    }
    ++stamp;
    for (size_t cell = 0; cell < kept_cells; ++cell) value_stamps[cell] += value_stamps[cell] + 1 == stamp ? 1 : 0;
  }

  // Starts a recipe in `recipe`, for a pose that is to be frozen in the middle of a tick.
  RecipeWriter NewRecipe(uint8_t library, bool in_layer) {
    recipe.clear();
    return {recipe, library, in_layer, !arcs.arcs.empty()};
  }

  double tick_seconds = 0;
  // Not on a tick whose orders may change a parameter after a value has read it, since they skip what values keep.
  bool takes_decisions = true;
  // Whether this tick may have changed which states are active, or which graphs run.
  bool has_changed_shape = false;
  // While this is set, machines call it instead of taking transitions.
  const absl::FunctionRef<void(const Machine&, const Context&)>* on_transitions = nullptr;
  // While this is set, nodes that start ask it where they were before a reload.
  Resumption* resumption = nullptr;

  EventLog events;
  FrozenPoses frozen;
  ArcWorkspace arcs;
  std::vector<WeightedSpans> followers;
  std::vector<Operation> recipe;   // One that is being frozen.
  std::vector<Operation> written;  // Those that are on their way to a history.

  // Each named value's result, which is good while its stamp is the current one.
  std::vector<double> value_cells;
  std::vector<uint64_t> value_stamps;
  uint64_t stamp = 0;
};

// A graph in a slot.
struct Attachment {
  // A parameter of the attached graph that takes a parameter or value of the main graph.
  struct Inherited {
    const Parameter* parameter;
    const Symbol* from;
  };

  const Program* program = nullptr;  // Null in an empty slot.
  uint32_t offset = 0;               // Of its fields, in the character's block.
  uint32_t first_value = 0;          // In the workspace.
  std::vector<Inherited> inherited;
};

// One program of one character, being run: the main graph, or one that is attached to it.
class Context {
 public:
  Context(const Program& program, std::byte* block, std::span<const Attachment> attachments, Workspace& workspace)
      : program_(&program), block_(block), fields_(block), attachments_(attachments), workspace_(&workspace) {}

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
  uint64_t tick() const { return StateLayout::kTick.In(block_); }
  // By how much the whole character advances on this tick, whatever the speed of a branch.
  double seconds() const { return workspace_->tick_seconds * StateLayout::kRate.In(block_); }
  // From 0 up to 1. It depends only on the character's seed, its tick, and the place in the graph that `site` stands
  // for.
  double Chance(uint64_t site) const {
    return static_cast<double>(Scramble(Scramble(Scramble(StateLayout::kSeed.In(block_)) + tick()) + site + library_) >>
                               11) *
           0x1p-53;
  }
  // The fields of a function that remembers, which are all that evaluating an expression may change.
  template <typename T>
  T& memory(Field<T> field) const {
    return field.In(fields_);
  }
  Workspace& workspace() const { return *workspace_; }
  EventLog& events() const { return workspace_->events; }

  // 0 for the main graph, and 1 + the slot's index for an attached one.
  uint8_t library() const { return library_; }
  uint32_t first_value() const { return first_value_; }

  // Null if the slot is empty, as those of an attached graph always are.
  const Attachment* attachment(size_t slot) const {
    return slot < attachments_.size() && attachments_[slot].program != nullptr ? &attachments_[slot] : nullptr;
  }

  Context Enter(size_t slot, uint32_t slot_origin) const {
    const Attachment& attached = attachments_[slot];
    Context inner(*attached.program, block_, {}, *workspace_);
    inner.fields_ += attached.offset;
    inner.library_ = static_cast<uint8_t>(slot + 1);
    inner.first_value_ = attached.first_value;
    inner.first_origin_ = Origin(slot_origin) + 1;
    inner.origin_step_ = 1;
    return inner;
  }

  // From a program's own numbers to the character's. The main graph's are spread out, so that all of an attached
  // graph's fit inside its slot's range.
  uint32_t Origin(uint32_t own) const { return first_origin_ + own * origin_step_; }
  Origins Range(Origins own) const { return {Origin(own.first), Origin(own.end)}; }
  EventKey Key(uint32_t origin, uint32_t type) const { return {Origin(origin), library_, type}; }

 private:
  // SplitMix64's mixing step.
  static constexpr uint64_t Scramble(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  const Program* program_;
  std::byte* block_;
  std::byte* fields_;
  std::span<const Attachment> attachments_;
  Workspace* workspace_;
  uint32_t first_value_ = 0;
  uint32_t first_origin_ = 0;
  uint32_t origin_step_ = 1 << 16;
  uint8_t library_ = 0;
};

}  // namespace posecast::graph
