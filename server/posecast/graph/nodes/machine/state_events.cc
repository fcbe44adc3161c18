#include "posecast/graph/nodes/machine/state_events.h"

#include <algorithm>
#include <cmath>

namespace posecast::graph {
namespace {

// Keeps the state's tags open for this tick. One that is not open yet begins at `fraction` of the advance.
void SampleStateTags(const Context& context, const Branch& branch, const State& state, double fraction) {
  for (const uint32_t tag : state.tags) {
    context.events().Tag(branch, context.Key(state.origins.first, tag), *context.program().event_types[tag], fraction);
  }
}

}  // namespace

void Fire(const Context& context, const Branch& branch, const State& state, std::span<const uint32_t> events,
          double fraction) {
  for (const uint32_t event : events) {
    context.events().Point(branch, context.Key(state.origins.first, event), *context.program().event_types[event],
                           fraction);
  }
}

void SampleEntry(Context& context, const Branch& branch, const State& state, bool is_settled) {
  const double now = context.events().now();
  Fire(context, branch, state, state.on_enter, now);
  if (is_settled) Fire(context, branch, state, state.on_settle, now);
  SampleStateTags(context, branch, state, now);
  for (const auto& [time, event] : state.timed) {
    if (time <= kTimeTolerance) Fire(context, branch, state, {&event, 1}, now);
  }
  for (const State::Repeating& repeating : state.repeating) context[repeating.next_loop] = 0;
}

void SampleWhileActive(const Context& context, const Branch& branch, const State& state, double from, double to) {
  SampleStateTags(context, branch, state, 0);
  for (const auto& [time, event] : state.timed) {
    if (time > from + kTimeTolerance && time <= to + kTimeTolerance)
      Fire(context, branch, state, {&event, 1}, (time - from) / (to - from));
  }
}

// This counts loops instead of comparing times, so that each event fires once in a loop however the speed changes.
void SampleRepeats(Context& context, const Branch& branch, const State& state, double progress_before) {
  const Timing timing = state.pose->timing(context);
  if (timing.length <= 0) return;
  // Progress jumps when a different node takes over the state's timing. The loops in between were never played.
  const double played = timing.progress - progress_before;
  const bool has_jumped = played < 0 || played > 2 * branch.seconds / timing.length + 0.5;
  for (const auto& [time, event, next_loop] : state.repeating) {
    const double share = std::min(time / timing.length, 1.0);
    double& next = context[next_loop];
    if (next == 0 || has_jumped)
      next = 1 + std::max(std::ceil((has_jumped ? timing.progress : progress_before) - share - timing.tolerance), 0.0);
    next = std::max(next, std::floor(timing.progress) - kMaxLoopsInTick);
    while (next - 1 + share <= timing.progress + timing.tolerance && (timing.loops || next == 1)) {
      context.events().set_in_next_loop(next - 1 > progress_before + timing.tolerance);
      Fire(context, branch, state, {&event, 1}, (next - 1 + share - progress_before) / played);
      context.events().set_in_next_loop(false);
      next += 1;
    }
  }
}

}  // namespace posecast::graph
