#include "posecast/graph/event_order.h"

#include <algorithm>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"

namespace posecast::graph {

bool EventOrder::ComesAfter(uint32_t sampler, const Read& read) const {
  if (sampler < read.position) return false;
  uint32_t common = sampler;
  while (common > read.place) common = places_[common].parent;
  return common == read.place || !places_[common].is_choice;
}

void EventOrder::Report(const Program& program, Diagnostics& diagnostics) const {
  for (const Read& read : reads_) {
    const auto found = samplers_.find(read.event);
    const auto name = program.ids.find(read.event);
    // One that nothing here samples may come from a graph that this one is a child of.
    if (found == samplers_.end() || name == program.ids.end()) continue;
    const auto is_later = [&](uint32_t sampler) { return ComesAfter(sampler, read); };
    if (!std::ranges::all_of(found->second, is_later) || !std::ranges::all_of(slots_, is_later)) continue;
    diagnostics.Advise(
        read.where,
        fmt::format(
            "{} is only sampled later in the tick, so this never sees it; read it in a later layer, or use a parameter",
            Quoted(name->second)));
  }
}

}  // namespace posecast::graph
