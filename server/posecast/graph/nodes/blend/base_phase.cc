#include "posecast/graph/nodes/blend/base_phase.h"

#include <algorithm>
#include <cmath>

namespace posecast::graph {
namespace {

// The largest speed change that a layer uses to get back in phase, as a fraction of its base's speed. At 0.5, an error
// of half a loop is corrected within one loop.
constexpr double kMaxCatchUp = 0.5;

// Returns whether `loops`, the change in the base's phase, is more than the base could have played in `seconds`. That
// happens when its state is re-entered at an offset, for example.
bool HasJumped(double loops, const Timing& base, double seconds) {
  return loops > 0.25 + (base.length > 0 ? 2 * seconds / base.length : 0);
}

}  // namespace

SyncUpdate BasePhase::Start(Context& context, const Timing& base) const {
  context[state_] = {PositionOf(base), 0, base.phase, base.origin, 1};
  clips_.ForgetTwins(context);
  return {.to = SyncPosition::At(context[state_].base)};
}

SyncUpdate BasePhase::Advance(Context& context, const Timing& base, double seconds) const {
  const State before = context[state_];
  State& state = context[state_] = {PositionOf(base), before.lead, base.phase, base.origin, 0};
  const double moved = state.base - before.base;
  const bool is_same_clock = state.origin == before.origin;
  double from = before.base + before.lead;
  if (is_same_clock && moved >= 0 && !base.reversed && !HasJumped(state.phase - before.phase, base, seconds)) {
    const auto spans = static_cast<double>(clips_.spans());
    const double in_step = std::round(state.lead / spans) * spans;
    state.lead = std::clamp(in_step, state.lead - kMaxCatchUp * moved, state.lead + kMaxCatchUp * moved);
  } else if (clips_.plays_once() || (is_same_clock && base.reversed)) {
    // Followers only play forwards, so the layer jumps to the new position without passing any event.
    from = state.base + state.lead;
    clips_.ForgetTwins(context);
    if (from < 0) {
      state.lead += static_cast<double>(clips_.spans()) * std::ceil(-from / static_cast<double>(clips_.spans()));
      from = state.base + state.lead;
    }
  } else {
    state.lead -= moved;
  }
  from = std::max(from, 0.0);
  return {SyncPosition::At(from), SyncPosition::At(std::max(state.base + state.lead, from)), before.is_fresh != 0};
}

}  // namespace posecast::graph
