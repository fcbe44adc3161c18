#pragma once

#include "posecast/graph/compile/node_compiler.h"

namespace posecast::graph {

// The position of a layer that keeps the phase of its base, where that follows no blend. When the base's phase jumps,
// as at a change of state, a looping layer does not: it runs faster or slower until it is in step again.
class BasePhase {
 public:
  explicit BasePhase(const NodeCompiler& compiler) : state_(compiler.AddField<State>("phase", &State::IsSound)) {
    compiler.KeepInReload(state_);
  }

  SyncGroup& clips() { return clips_; }

  SyncStep Start(Context& context, const Timing& base) const;
  // After the base has advanced by `seconds`.
  SyncStep Advance(Context& context, const Timing& base, double seconds) const;

 private:
  struct State {
    double base;      // In spans,
    double lead;      // as is how far the layer is ahead of it.
    double phase;     // The base's, in loops.
    uint32_t origin;  // Of the node that keeps the base's time.
    uint32_t is_fresh;

    bool IsSound() const { return kAnyCount(base) && kAnyCount(lead) && kAnyCount(phase); }
  };

  double PositionOf(const Timing& base) const { return clips_.PositionAt({base.phase, base.position}).in_spans(); }

  SyncGroup clips_;
  Field<State> state_;
};

}  // namespace posecast::graph
