// Samples the graph events of a machine's states.
#pragma once

#include <span>

#include "posecast/graph/nodes/machine/machine_definition.h"

namespace posecast::graph {

// Samples each of `events` as a point of the state, at that fraction of the advance.
void Fire(const Context& context, const Branch& branch, const State& state, std::span<const uint32_t> events,
          double fraction);

// Samples the events of a state that is being entered: `on_enter`, its tags, and those timed for 0. If it is entered
// without a fade, `is_settled` adds `on_settle`.
void SampleEntry(Context& context, const Branch& branch, const State& state, bool is_settled);
// Samples the tags of a state that stays active, and its events that are timed after `from` and up to `to` seconds.
void SampleStay(const Context& context, const Branch& branch, const State& state, double from, double to);
// Samples the state's repeating events. Call it after the state's pose has advanced from `progress_before`.
void SampleRepeats(Context& context, const Branch& branch, const State& state, double progress_before);

}  // namespace posecast::graph
