// Keeps a synced layer in step with a base that follows no sync group.
#pragma once

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// Computes the sync position of a layer that stays in phase with its base, for when no synced blend above drives both.
// If the base's phase jumps, as at a change of state, a looping layer does not jump with it: it runs faster or slower
// until it is in step again.
class BasePhase {
 public:
  explicit BasePhase(const NodeCompiler& compiler) : state_(compiler.AddField<State>("phase", &State::IsValid)) {
    compiler.KeepInReload(state_);
  }

  // Returns the group that the layer's clips follow.
  SyncGroup& clips() { return clips_; }

  // Starts in step with the base, and returns the position for the layer's clips to start at.
  SyncUpdate Start(Context& context, const Timing& base) const;
  // Returns how the layer's position moves. Call it after the base has advanced by `seconds`.
  SyncUpdate Advance(Context& context, const Timing& base, double seconds) const;

 private:
  // What is kept from the previous advance. This is a field of the character's state.
  struct State {
    double base;        // The base's position, in spans.
    double lead;        // How far the layer is ahead of the base, in spans.
    double phase;       // The base's phase, in loops.
    uint32_t origin;    // The origin of the node that keeps the base's time.
    uint32_t is_fresh;  // 1 until the first advance.

    bool IsValid() const { return kAnyCount(base) && kAnyCount(lead) && kAnyCount(phase); }
  };

  // Converts the base's timing to a position in the layer's sync group, in spans.
  double PositionOf(const Timing& base) const { return clips_.PositionAt({base.phase, base.position}).in_spans(); }

  SyncGroup clips_;
  Field<State> state_;
};

}  // namespace posecast::graph
