#include "posecast/graph/compile/event_order.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"

namespace posecast::graph {

namespace {

// Returns a warning about `name`, an event that an expression reads but nothing in `program` produces, or an empty
// string. A parent graph may supply the event, so only likely mistakes get a warning: a misspelling of a known name, or
// a kind of event that graphs cannot read.
std::string WhyUnknown(const std::string& name, const Program& program) {
  std::set<std::string> seen;
  std::string unseen_kind;
  const auto add = [&](const EventType& type) {
    if (type.kind == EventKind::kGraph || type.kind == EventKind::kId) seen.insert(type.name);
    if (type.kind < EventKind::kGraph && type.name == name) unseen_kind = NameOf(type.kind);
  };
  for (const EventType* type : program.event_types) add(*type);
  for (const RigClip& clip : program.rig->clips) {
    for (const ClipEvent& event : clip.events) add(event.type);
    for (const FloatCurve& curve : clip.curves) seen.insert(curve.name);
  }
  if (seen.contains(name)) return "";
  if (!unseen_kind.empty())
    return fmt::format("{} is a {} event, which only game code gets; the graph reads an 'id'", Quoted(name),
                       unseen_kind);
  const std::string message = NoSuch("event or curve", name, seen);
  return message.ends_with('?') ? message : "";
}

}  // namespace

bool EventOrder::ComesAfter(uint32_t sampler, const Read& read) const {
  if (sampler < read.read_after) return false;
  uint32_t common = sampler;
  while (common > read.origin) common = entries_[common].parent;
  return common == read.origin || !entries_[common].is_choice;
}

void EventOrder::Report(const Program& program, Diagnostics& diagnostics) const {
  for (const Read& read : reads_) {
    const auto found = samplers_.find(read.event);
    const auto name = program.ids.find(read.event);
    if (name == program.ids.end()) continue;
    if (found == samplers_.end()) {
      if (const std::string why = WhyUnknown(name->second, program); !why.empty()) diagnostics.Advise(read.where, why);
      continue;
    }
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
