// Samples the graph events of a machine's states. To sample an event is to record it in the tick's event log, from
// which expressions read it and game code is given it.
#pragma once

#include <span>

#include "posecast/graph/nodes/machine/machine_definition.h"

namespace posecast::graph {

// Samples each of `events`, which index the program's event_types, as a point event from `state`. `fraction` is when
// they happen, from 0 at the start of the tick to 1 at its end.
void Fire(const Context& context, const Branch& branch, const State& state, std::span<const uint32_t> events,
          double fraction);

// Samples the events of a state that is being entered: `on_enter`, its tags, and its timed events whose time is 0. Set
// `is_settled` if the state is entered without a fade, to sample `on_settle` too. Also restarts its repeating events.
void SampleEntry(Context& context, const Branch& branch, const State& state, bool is_settled);
// Samples the tags of a state that stays active, and its timed events that are due after `from` and no later than `to`.
// Both are in seconds since the state was entered.
void SampleWhileActive(const Context& context, const Branch& branch, const State& state, double from, double to);
// Samples the state's repeating events that fell due as its pose advanced. Call it after that advance.
// `progress_before` is the pose's Timing::progress from before the advance.
void SampleRepeats(Context& context, const Branch& branch, const State& state, double progress_before);

}  // namespace posecast::graph
