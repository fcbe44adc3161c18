#include "posecast/graph/node_compiler.h"

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/rig/references.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {

NodePointer NodeCompiler::CompileGraph(Scope& scope, const std::string& variation, const Source& variation_source,
                                       SyncGroup* sync, int depth) {
  const Variation changes(scope.graph(), variation, variation_source, scope.build().diagnostics);
  return NodeCompiler(scope, changes, depth).Input("pose", scope.graph().message->pose(), sync);
}

NodeCompiler NodeCompiler::Part(std::string_view key) const {
  NodeCompiler part = *this;
  part.source_ = source_[key];
  part.path_ = fmt::format("{}.{}", path_, key);
  return part;
}

NodeCompiler NodeCompiler::Part(std::string_view key, int index, std::string_view stable_name) const {
  NodeCompiler part = Part(key).Part(std::to_string(index));
  if (!stable_name.empty()) part.path_ = fmt::format("{}.{}.{}", path_, key, stable_name);
  return part;
}

NodePointer NodeCompiler::Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const {
  Source source = source_[key];
  if (next_origin() >= kMaxNodes) {
    // At the file, so that it is said once.
    Error(scope_->graph().source, fmt::format("this graph has more than the limit of {} nodes and states", kMaxNodes));
    return MakeRest();
  }
  if (depth_ >= kMaxNodeDepth) {
    Error(source, fmt::format("nodes are nested more than {} deep here", kMaxNodeDepth));
    return MakeRest();
  }
  if (message.kind_case() == v1::Node::KIND_NOT_SET) {
    Error(source, fmt::format("'{}' must be a clip's name, or a node such as {{ \"clip\": {{ ... }} }}", key));
    return MakeRest();
  }

  std::optional<v1::Node> varied;
  if (variation_->Changes(message)) variation_->Apply(varied.emplace(message), source);

  const std::string kind(v1::Node::descriptor()->FindFieldByNumber(message.kind_case())->name());
  std::vector<Latch> latches;
  NodeCompiler compiler = *this;
  compiler.source_ = source[kind];
  compiler.path_ = fmt::format("{}.{}.{}", path_, key, kind);
  compiler.depth_ = depth_ + 1;
  compiler.origin_ = TakeOrigin();
  compiler.sync_ = sync;
  compiler.latches_ = &latches;

  // Some kinds only hand back another node, which then stands for both.
  NodePointer node = CompileKind(varied ? *varied : message, compiler);
  node->origins_ = {compiler.origin_, next_origin()};
  node->latches_.insert(node->latches_.begin(), latches.begin(), latches.end());
  return node;
}

ExpressionSite NodeCompiler::Site(std::string_view key) const {
  return {program(), diagnostics(), *scope_, source_[key], fmt::format("{}.{}", path_, key), latches_};
}

Expression NodeCompiler::Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const {
  if (!has) Error(source_, fmt::format("this node needs '{}'", key));
  return has ? CompileExpression(text, type, Site(key)).value_or(Symbol()).expression : Expression();
}

Expression NodeCompiler::Number(std::string_view key, bool has, const std::string& text,
                                std::optional<double> fallback) const {
  return !has && fallback ? Expression::Constant(*fallback) : Typed(key, ParameterType::kFloat, has, text);
}

Expression NodeCompiler::Condition(std::string_view key, bool has, const std::string& text, bool fallback) const {
  return has ? Typed(key, ParameterType::kBool, has, text) : Expression::Constant(fallback ? 1 : 0);
}

Symbol NodeCompiler::When(bool has, const std::string& text, std::vector<Latch>& latches) const {
  if (!has) return {.expression = Expression::Constant(1)};
  ExpressionSite site = Site("when");
  site.latches = &latches;
  site.has_source_state = true;
  return CompileExpression(text, ParameterType::kBool, site).value_or(Symbol());
}

double NodeCompiler::NotNegative(std::string_view key, double value) const {
  if (value >= 0 && value <= kMaxSeconds) return value;
  Error(source_[key], fmt::format("'{}' must be from 0 to {:.0f}, not {}", key, kMaxSeconds, value));
  return 0;
}

std::optional<ClipPlayer> NodeCompiler::FindClip(std::string_view key, const std::string& name) const {
  const RigClip* clip = rig().FindClip(name);
  if (clip == nullptr) {
    Error(source_[key], name.empty() ? fmt::format("this node needs a clip in '{}'", key)
                                     : NoSuch("clip", name, rig().clips, &RigClip::name));
    return std::nullopt;
  }
  Program& target = program();
  const auto [entry, is_new] =
      scope_->build().clips.try_emplace(clip, Build::ClipPlaces{static_cast<uint16_t>(target.library.clips.size()),
                                                                static_cast<uint32_t>(target.event_types.size())});
  if (is_new) {
    target.library.clips.push_back(clip->keys);
    for (const ClipEvent& event : clip->events) target.event_types.push_back(&event.type);
  }
  return ClipPlayer{clip, entry->second.index, entry->second.first_event, origin_};
}

uint16_t NodeCompiler::FindMask(std::string_view key, const std::string& name) const {
  const auto mask = rig().masks.find(name);
  if (mask == rig().masks.end()) {
    Error(source_[key], NoSuch("mask", name, rig().masks, kKeyOf));
    return Operation::kNone;
  }
  std::vector<Mask>& masks = program().library.masks;
  const auto [entry, is_new] = scope_->build().masks.try_emplace(&mask->second, masks.size());
  if (is_new) masks.push_back(mask->second);
  return entry->second;
}

std::optional<int> NodeCompiler::FindJoint(std::string_view key, const std::string& name) const {
  return posecast::FindJoint(rig().skeleton(), name, source_[key], diagnostics());
}

uint32_t NodeCompiler::AddGraphEvent(const std::string& name, const Source& where) const {
  if (name.empty()) Error(where, "an event needs a name");
  Program& target = program();
  target.event_types.push_back(&target.graph_events.emplace_back(EventType::Kind::kGraph, name));
  return static_cast<uint32_t>(target.event_types.size() - 1);
}

}  // namespace posecast::graph
