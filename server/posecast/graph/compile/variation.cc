#include "posecast/graph/compile/variation.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

namespace pb = google::protobuf;

std::vector<const pb::FieldDescriptor*> FieldsSetIn(const pb::Message& message) {
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

// Applies the `changes` to the fields that all kinds of node have: values, tags and sync group. Values are replaced one
// by one, and tags as a whole. `written` is the location of `changes`, and `source` that of `node`.
void ApplyCommonFields(const v1::Node& changes, const Source& written, v1::Node& node, Source& source) {
  for (const auto& [name, text] : changes.values()) {
    (*node.mutable_values())[name] = text;
    source = source.With("values", source["values"].With(name, written["values"][name]));
  }
  if (!changes.tags().empty()) {
    *node.mutable_tags() = changes.tags();
    source = source.With("tags", written["tags"]);
  }
  if (changes.has_sync_group()) {
    node.set_sync_group(changes.sync_group());
    source = source.With("sync_group", written["sync_group"]);
  }
}

// Adds the id of every node in `message` to `ids`. It uses reflection, so that a new kind of node needs nothing here.
void CollectIds(const pb::Message& message, std::multiset<std::string>& ids) {
  if (message.GetDescriptor() == v1::Node::descriptor()) {
    if (const std::string& id = static_cast<const v1::Node&>(message).id(); !id.empty()) ids.insert(id);
  }
  const pb::Reflection& reflection = *message.GetReflection();
  for (const pb::FieldDescriptor* field : FieldsSetIn(message)) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) CollectIds(reflection.GetMessage(message, field), ids);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      CollectIds(reflection.GetRepeatedMessage(message, field, i), ids);
    }
  }
}

}  // namespace

Variation::Variation(const GraphSource& graph, const std::string& name, const Source& named_at,
                     Diagnostics& diagnostics)
    : diagnostics_(diagnostics) {
  const auto& variations = graph.message->variations();
  Source where = named_at;
  for (std::string next = name; !next.empty(); next = lineage_.back().message->parent()) {
    const auto found = variations.find(next);
    if (found == variations.end()) {
      diagnostics.Error(where, NoSuch("variation", next, variations, kKeyOf));
      break;
    }
    if (std::ranges::find(lineage_, &found->second, &Generation::message) != lineage_.end()) {
      diagnostics.Error(where, fmt::format("variation {} is its own ancestor", Quoted(next)));
      break;
    }
    lineage_.push_back({&found->second, graph.source["variations"][next]});
    where = lineage_.back().source["parent"];
  }
  std::ranges::reverse(lineage_);
  if (!lineage_.empty()) CheckIds(graph);
}

void Variation::CheckIds(const GraphSource& graph) const {
  std::multiset<std::string> own;
  CollectIds(graph.message->pose(), own);
  for (const auto& [name, group] : graph.message->groups()) CollectIds(group, own);
  std::multiset<std::string> all = own;
  for (const Generation& generation : lineage_) {
    CollectIds(*generation.message, all);
    for (const auto* entry : SortedByKey(generation.message->nodes())) {
      const std::string& id = entry->first;
      const Source where = generation.source["nodes"][id];
      if (!all.contains(id)) diagnostics_.Error(where, [&] { return NoSuch("node with the id", id, all); });
      if (own.count(id) > 1) diagnostics_.Error(where, fmt::format("more than one node has the id {}", Quoted(id)));
    }
  }
}

std::shared_ptr<const Rig> Variation::FindRig(const GraphSource& graph, GraphFinder& finder) const {
  for (const auto& [message, source] : std::views::reverse(lineage_)) {
    if (!message->rig().empty()) return finder.FindRig(graph, message->rig(), source["rig"], diagnostics_);
  }
  return graph.rig;
}

bool Variation::Changes(const v1::Node& node) const {
  return std::ranges::any_of(
      lineage_, [&](const Generation& generation) { return generation.message->nodes().contains(node.id()); });
}

void Variation::Apply(v1::Node& node, Source& source) const {
  const pb::FieldDescriptor* kind = v1::Node::descriptor()->FindFieldByNumber(node.kind_case());
  if (kind == nullptr) return;
  const std::string key(kind->name());
  for (const Generation& generation : lineage_) {
    const auto entry = generation.message->nodes().find(node.id());
    if (entry == generation.message->nodes().end()) continue;
    const Source written = generation.source["nodes"][node.id()];
    ApplyCommonFields(entry->second, written, node, source);
    if (entry->second.kind_case() == v1::Node::KIND_NOT_SET) continue;
    if (entry->second.kind_case() != node.kind_case()) {
      diagnostics_.Error(
          written, fmt::format("node {} is a '{}', and a variation cannot change its kind", Quoted(node.id()), key));
      continue;
    }
    const pb::Message& changes = v1::Node::GetReflection()->GetMessage(entry->second, kind);
    pb::Message& fields = *v1::Node::GetReflection()->MutableMessage(&node, kind);
    Source fields_source = source[key];
    for (const pb::FieldDescriptor* field : FieldsSetIn(changes)) {
      fields.GetReflection()->ClearField(&fields, field);
      fields_source = fields_source.With(field->name(), written[key][field->name()]);
    }
    fields.MergeFrom(changes);
    source = source.With(key, fields_source);
  }
}

}  // namespace posecast::graph
