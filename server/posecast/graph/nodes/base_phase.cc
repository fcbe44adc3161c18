#include "posecast/graph/nodes/base_phase.h"

#include <algorithm>
#include <cmath>

namespace posecast::graph {
namespace {

// Of the base's pace. Half a loop is made up within one.
constexpr double kMostCatchUp = 0.5;

}  // namespace

SyncStep BasePhase::Start(Context& context, const Timing& base) const {
  context[state_] = {PositionOf(base), 0, base.origin, 1};
  return {.to = SyncPosition::At(context[state_].base)};
}

SyncStep BasePhase::Advance(Context& context, const Timing& base) const {
  const State before = context[state_];
  State& state = context[state_] = {PositionOf(base), before.lead, base.origin, 0};
  const double moved = state.base - before.base;
  double from = before.base + before.lead;
  if (moved >= 0 && state.origin == before.origin) {
    const auto spans = static_cast<double>(clips_.spans());
    const double in_step = std::round(state.lead / spans) * spans;
    state.lead = std::clamp(in_step, state.lead - kMostCatchUp * moved, state.lead + kMostCatchUp * moved);
  } else if (clips_.plays_once()) {
    from = state.base;
  } else {
    state.lead -= moved;
  }
  from = std::max(from, 0.0);
  return {SyncPosition::At(from), SyncPosition::At(std::max(state.base + state.lead, from)), before.is_fresh != 0};
}

}  // namespace posecast::graph
