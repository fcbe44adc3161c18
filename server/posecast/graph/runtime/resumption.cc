#include "posecast/graph/runtime/resumption.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <tuple>

#include <absl/strings/str_split.h>

namespace posecast::graph {
namespace {

// A field's name, ReloadKey::meaning and size. An old field's value goes to a new field only if their keys are equal.
using FieldKey = std::tuple<std::string, uint64_t, uint32_t>;

// Returns a key with the field's full name, which matches only if the field's node has not moved.
FieldKey ExactKey(const StateLayout::Entry& entry) {
  return {entry.name, entry.reload_key.value_or(StateLayout::ReloadKey()).meaning, entry.bytes};
}

// Returns a key that stays the same when a node is moved within its state. It leaves out the nodes above the field's
// own: the name keeps only its states, its kind of node, and its last word.
FieldKey LooseKey(const StateLayout::Entry& entry) {
  const std::vector<std::string> words = absl::StrSplit(entry.name, '.');
  FieldKey key = ExactKey(entry);
  std::string& name = std::get<std::string>(key) = "";
  for (size_t i = 0; i < words.size(); ++i) {
    if (i + 2 >= words.size() || (i > 0 && words[i - 1] == "states")) name += '.' + words[i];
  }
  return key;
}

}  // namespace

void Resumption::AddFields(const std::string& prefix, const StateLayout& layout, const std::byte* fields) {
  for (const StateLayout::Entry& entry : layout.entries()) {
    if (entry.reload_key) fields_[prefix].push_back({&entry, fields + entry.offset});
  }
}

std::span<const Resumption::Fade> Resumption::FadesOf(const std::string& machine, const Context& context) const {
  const auto found = machines_.find(prefix_of_(context) + machine);
  return found != machines_.end() ? std::span(found->second) : std::span<const Fade>();
}

StartOffset Resumption::OffsetOfLayer(const std::string& name, const Context& context) const {
  const auto found = layers_.find(prefix_of_(context) + name);
  return found != layers_.end() ? StartOffset::Resuming(found->second) : StartOffset();
}

const Resumption::Matches& Resumption::MatchesFor(const Context& context) const {
  const auto [found, is_new] = matches_.try_emplace(prefix_of_(context));
  Matches& matches = found->second;
  const auto old_fields = fields_.find(found->first);
  if (!is_new || old_fields == fields_.end()) return matches;

  std::vector<OldField> unmatched = old_fields->second;
  for (const auto key_of : {ExactKey, LooseKey}) {
    std::map<FieldKey, std::deque<OldField*>> candidates;
    for (OldField& field : unmatched) candidates[key_of(*field.entry)].push_back(&field);
    for (const StateLayout::Entry& entry : context.program().layout.entries()) {
      if (!entry.reload_key || matches.contains(&entry)) continue;
      std::deque<OldField*>& alike = candidates[key_of(entry)];
      if (alike.empty()) continue;
      matches.emplace(&entry, std::exchange(alike.front()->value, nullptr));
      alike.pop_front();
    }
    std::erase_if(unmatched, [](const OldField& field) { return field.value == nullptr; });
  }
  return matches;
}

bool Resumption::Restore(Context& context, const StateLayout::Entry& entry) const {
  if (!entry.reload_key) return false;
  const auto [origin, meaning] = *entry.reload_key;
  const Matches& matches = MatchesFor(context);
  const auto found = matches.find(&entry);
  if (found == matches.end() || (meaning == StateLayout::kNamesFrozenPose && !has_same_skeleton_)) return false;
  const std::byte* value = found->second;
  if (!entry.is_valid(value)) return false;
  for (const auto& [library, nodes] : fresh_) {
    if (library == context.library() && nodes.Contains(origin)) return false;
  }
  std::memcpy(&context[Field<std::byte>{entry.offset}], value, entry.bytes);
  return true;
}

void Resumption::RestoreAll(Context& context) const {
  for (const StateLayout::Entry& entry : context.program().layout.entries()) Restore(context, entry);
}

}  // namespace posecast::graph
