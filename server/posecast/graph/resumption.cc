#include "posecast/graph/resumption.h"

#include <algorithm>
#include <cstring>

namespace posecast::graph {

void Resumption::AddFields(const std::string& prefix, const StateLayout& layout, const std::byte* fields) {
  for (const StateLayout::Entry& entry : layout.entries()) {
    if (entry.kept) fields_.try_emplace({prefix, entry.name}, OldField{&entry, fields + entry.offset});
  }
}

std::span<const Resumption::Fade> Resumption::FadesOf(const std::string& machine, const Context& context) const {
  const auto found = machines_.find(prefix_of_(context) + machine);
  return found != machines_.end() ? std::span(found->second) : std::span<const Fade>();
}

Offset Resumption::OffsetOfLayer(const std::string& name, const Context& context) const {
  const auto found = layers_.find(prefix_of_(context) + name);
  return found != layers_.end() ? Offset::Resuming(found->second) : Offset();
}

bool Resumption::Recall(Context& context, const StateLayout::Entry& entry) const {
  if (!entry.kept) return false;
  const auto [origin, meaning] = *entry.kept;
  const auto found = fields_.find({prefix_of_(context), entry.name});
  if (found == fields_.end() || (meaning == StateLayout::kNamesFrozenPose && !has_same_skeleton_)) return false;
  const auto& [old, value] = found->second;
  if (!old->kept || old->kept->meaning != meaning || old->bytes != entry.bytes || !entry.is_sound(value)) return false;
  for (const auto& [library, nodes] : fresh_) {
    if (library == context.library() && nodes.Contains(origin)) return false;
  }
  std::memcpy(&context[Field<std::byte>{entry.offset}], value, entry.bytes);
  return true;
}

void Resumption::RecallAll(Context& context) const {
  for (const StateLayout::Entry& entry : context.program().layout.entries()) Recall(context, entry);
}

}  // namespace posecast::graph
