// The graph events of a machine's states.
#pragma once

#include <span>

#include "posecast/graph/nodes/machine/machine_definition.h"

namespace posecast::graph {

void Fire(const Context& context, const Branch& branch, const State& state, std::span<const uint32_t> events,
          double fraction);

// As the state is entered: `on_enter`, its tags, and what is timed for 0.
void SampleEntry(Context& context, const Branch& branch, const State& state, bool is_settled);
// Its tags, and the timed events in (from, to].
void SampleStay(const Context& context, const Branch& branch, const State& state, double from, double to);
// After its pose has advanced from that progress.
void SampleRepeats(Context& context, const Branch& branch, const State& state, double progress_before);

}  // namespace posecast::graph
