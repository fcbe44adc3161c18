#include "posecast/graph/compile/node_compiler.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/compile/inherited_clip.h"
#include "posecast/graph/nodes/blend/sync_group.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/layer_mask.h"
#include "posecast/graph/nodes/scoped.h"
#include "posecast/rig/references.h"

namespace posecast::graph {

NodePointer NodeCompiler::CompileGraph(Scope& scope, ExpressionState& lifetime, const std::string& variation,
                                       const NodeCompiler* holder) {
  const GraphSource& graph = scope.graph();
  FileContext file{
      {graph, variation, holder != nullptr ? (*holder)["variation"] : graph.source, scope.compilation().diagnostics}};
  NodeCompiler compiler(scope, file, lifetime);
  if (holder != nullptr) {
    compiler.depth_ = holder->depth_;
    compiler.origin_ = compiler.reads_at_ = holder->origin_;
  }

  CheckMasks(compiler);
  DeclareSyncGroups(compiler);
  NodePointer root = compiler.Input("pose", graph.message->pose(), holder != nullptr ? holder->sync_ : nullptr);
  CompleteSyncGroups(compiler);
  if (lifetime.filters.empty()) return root;
  return compiler.WithOrigins(MakeScoped(std::move(root), std::move(lifetime), {}, 0));
}

NodeCompiler NodeCompiler::Part(std::string_view key) const {
  ++compilation().size;
  NodeCompiler part = *this;
  part.source_ = source_[key];
  part.path_.append(".").append(key);
  part.pointer_.append("/").append(absl::StrReplaceAll(std::string(key), {{"~", "~0"}, {"/", "~1"}}));
  return part;
}

NodeCompiler NodeCompiler::Part(std::string_view key, int index, std::string_view stable_name) const {
  NodeCompiler part = Part(key).Part(std::to_string(index));
  if (!stable_name.empty()) part.path_ = fmt::format("{}.{}.{}", path_, key, stable_name);
  return part;
}

NodeCompiler NodeCompiler::WithNewOrigin() const {
  NodeCompiler inner = *this;
  inner.origin_ = inner.reads_at_ = compilation().origins++;
  compilation().event_order.AddOrigin(origin_);
  return inner;
}

NodeCompiler NodeCompiler::ReadingLate() const {
  NodeCompiler late = *this;
  late.reads_at_ = next_origin();
  return late;
}

NodeCompiler NodeCompiler::WrittenIn(Scope& scope, const NodeCompiler& part, const GroupUse* group) const {
  NodeCompiler moved = *this;
  moved.scope_ = &scope;
  moved.source_ = part.source_;
  moved.pointer_ = part.pointer_;
  moved.group_ = group;
  return moved;
}

NodeCompiler NodeCompiler::GroupDefinition(std::string_view name) const {
  return NodeCompiler(*scope_, *file_, *lifetime_).Part("groups").Part(name);
}

bool NodeCompiler::CheckInput(std::string_view key, const v1::Node& message) const {
  if (next_origin() >= kMaxNodes) {
    // The error is reported at the file and not at the node, so that it appears only once.
    Error(scope_->graph().source, fmt::format("this graph has more than the limit of {} nodes and states", kMaxNodes));
  } else if (compilation().size > kMaxSize) {
    Error(scope_->graph().source,
          fmt::format("with every use of its groups and child graphs, this graph has more than the limit of {} parts",
                      kMaxSize));
  } else if (depth_ >= kMaxNodeDepth) {
    Error(source_[key], fmt::format("nodes are nested more than {} deep here", kMaxNodeDepth));
  } else if (message.kind_case() == v1::Node::KIND_NOT_SET) {
    Error(source_[key], fmt::format("'{}' must be a clip's name, or a node such as {{ \"clip\": {{ ... }} }}", key));
  } else {
    return true;
  }
  return false;
}

NodePointer NodeCompiler::Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const {
  if (!CheckInput(key, message)) return MakeRest();
  NodeCompiler compiler = Part(key).WithNewOrigin();
  ++compiler.depth_;
  compiler.sync_ = sync;
  if (!file_->variation.Changes(message)) return compiler.CompileHere(message);

  v1::Node varied = message;
  file_->variation.Apply(varied, compiler.source_);
  return compiler.CompileHere(varied);
}

// A node's values, tags and sync group are handled by other nodes that are wrapped around it, so that a node without
// them pays nothing.
NodePointer NodeCompiler::CompileHere(const v1::Node& message) const {
  std::vector<uint32_t> tags(message.tags_size());
  for (int i = 0; i < message.tags_size(); ++i)
    tags[i] = AddGraphEvent(message.tags(i), EventType::Cause::kTag, "", source_["tags"][i]);

  ExpressionState lifetime;
  std::vector<Latch> latches;
  Scope scope(*scope_, scope_->prefix());
  scope.AddValues({message.values(), source_["values"], path_ + ".values", lifetime, &latches, origin_});
  const std::shared_ptr<NamedSyncGroup> named =
      message.has_sync_group() ? FindSyncGroup(message.sync_group(), *this) : nullptr;

  // A node's tags are sampled before it reads anything, so they get an origin before the node's own.
  NodeCompiler compiler = (tags.empty() ? *this : WithNewOrigin())
                              .Part(v1::Node::descriptor()->FindFieldByNumber(message.kind_case())->name());
  compiler.scope_ = &scope;
  compiler.lifetime_ = &lifetime;
  compiler.latches_ = &latches;
  if (named) compiler.sync_ = &named->clips();
  const size_t followers_before = named ? named->clips().size() : 0;

  // Some kinds, such as a group, only return another node, which then stands for both.
  NodePointer node = WithOrigins(CompileKind(message, compiler));
  node->latches_.insert(node->latches_.begin(), latches.begin(), latches.end());
  node->written_at_.push_back({scope_->prefix(), pointer_});
  if (named && named->clips().size() == followers_before) {
    diagnostics().Warning(source_["sync_group"],
                          "no clip here follows the sync group; in a machine, give it to each state's pose");
  } else if (named) {
    node = WithOrigins(MakeSyncMember(std::move(node), named, *this));
  }
  if (lifetime.values.empty() && tags.empty()) return node;
  return WithOrigins(MakeScoped(std::move(node), std::move(lifetime), std::move(tags), origin_));
}

NodePointer NodeCompiler::WithOrigins(NodePointer node) const {
  POSECAST_ASSERT(node != nullptr);
  node->origins_ = {origin_, next_origin()};
  return node;
}

ExpressionSite NodeCompiler::Site(std::string_view key) const {
  return {program(),  diagnostics(), *scope_, source_[key], fmt::format("{}.{}", path_, key),
          *lifetime_, latches_,      origin_};
}

void NodeCompiler::NoteReads(const Uses& uses, std::string_view key) const {
  for (const uint64_t event : uses.events) compilation().event_order.AddRead(event, origin_, reads_at_, source_[key]);
}

std::optional<Symbol> NodeCompiler::Compile(std::string_view key, ParameterType type, const std::string& text) const {
  compilation().size += text.size() / 4;
  return CompileExpression(text, type, Site(key));
}

Expression NodeCompiler::Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const {
  if (!has) Error(source_, fmt::format("this node needs '{}'", key));
  const Symbol symbol = has ? Compile(key, type, text).value_or(Symbol()) : Symbol();
  NoteReads(symbol.uses, key);
  return symbol.expression;
}

Expression NodeCompiler::Number(std::string_view key, bool has, const std::string& text,
                                std::optional<double> fallback) const {
  return !has && fallback ? Expression::Constant(*fallback) : Typed(key, ParameterType::kFloat, has, text);
}

Expression NodeCompiler::Bool(std::string_view key, bool has, const std::string& text, bool fallback) const {
  return has ? Typed(key, ParameterType::kBool, has, text) : Expression::Constant(fallback ? 1 : 0);
}

Condition NodeCompiler::When(const std::string& text, std::vector<Latch>& latches) const {
  compilation().size += text.size() / 4;
  ExpressionSite site = Site("when");
  site.latches = &latches;
  site.has_source_state = true;
  Condition condition = CompileCondition(text, site);
  ReadingLate().NoteReads(condition.uses, "when");
  return condition;
}

double NodeCompiler::CheckedSeconds(std::string_view key, double value) const {
  if (value >= 0 && value <= kMaxSeconds) return value;
  Error(source_[key], fmt::format("'{}' must be from 0 to {:.0f}, not {}", key, kMaxSeconds, value));
  return 0;
}

const RigClip* NodeCompiler::FindClip(std::string_view key, const std::string& name) const {
  const RigClip* clip = rig().FindClip(name);
  if (clip == nullptr) {
    Error(source_[key], [&] {
      return name.empty() ? fmt::format("this node needs a clip in '{}'", key)
                          : NoSuch("clip", name, rig().clips, &RigClip::name);
    });
    return nullptr;
  }
  program().clip_names.insert(name);
  return &WithParentsData(*clip, *scope_, source_[key]);
}

std::optional<int> NodeCompiler::FindJoint(std::string_view key, const std::string& name) const {
  if (!name.empty()) return posecast::FindJoint(rig(), name, source_[key], diagnostics());
  Error(source_[key], fmt::format("'{}' must name a joint", key));
  return std::nullopt;
}

const Socket* NodeCompiler::FindSocket(std::string_view key, const std::string& name) const {
  const Socket* socket = rig().FindSocket(name);
  if (socket == nullptr) {
    Error(source_[key], [&] {
      return name.empty() ? "a socket must be named here" : NoSuch("socket", name, rig().info.sockets, &Socket::name);
    });
  }
  return socket;
}

void NodeCompiler::CheckBelow(std::string_view key, int joint, int ancestor) const {
  const Skeleton& skeleton = rig().skeleton();
  if (skeleton.IsAbove(ancestor, joint)) return;
  Error(source_[key],
        fmt::format("joint {} is not below {}", Quoted(skeleton[joint].name), Quoted(skeleton[ancestor].name)));
}

void NodeCompiler::CheckWindow(const Source& where, const std::string& name, size_t first_clip) const {
  if (name.empty()) return Error(where, "a window must be named here");
  std::set<std::string> names;
  for (const RigClip* clip : std::span(compilation().played_clips).subspan(first_clip)) {
    if (clip == nullptr) return;
    for (const ClipEvent& event : clip->events) {
      if (event.is_window()) names.insert(event.type.name);
    }
    if (names.contains(name)) return;
  }
  Error(where, "among the clips of this node's pose, " + NoSuch("window", name, names));
}

ClipPlayer NodeCompiler::AddClip(const RigClip& clip) const {
  const auto [entry, is_new] = compilation().clips.try_emplace(&clip);
  if (is_new) {
    const ClipPlayer added = program().AddClip(clip);
    entry->second = {added.index, added.first_event};
    if (program().library.clips.size() > Operation::kNone || program().event_types.size() > kMaxEventTypes) {
      Error(scope_->graph().source, fmt::format("this graph plays more than the limit of {} clips or {} events",
                                                Operation::kNone, kMaxEventTypes));
    }
  }
  compilation().pose_sources.Add(*clip.extent);
  return {&clip, entry->second.index, entry->second.first_event, origin_};
}

const RigClip& NodeCompiler::AsLoop(const RigClip& clip) const {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a clip lives as long as its rig or its program.
  if (clip.loop_start == 0) return clip;
  const RigClip*& loop = compilation().loops[&clip];
  if (loop == nullptr) loop = &program().own_clips.emplace_back(clip.AsLoop());
  return *loop;
}

uint32_t NodeCompiler::AddGraphEvent(const std::string& name, EventType::Cause cause, const std::string& state,
                                     const Source& where) const {
  if (name.empty()) Error(where, "an event needs a name");
  ++compilation().size;
  EventType& type = program().graph_events.emplace_back(EventKind::kGraph, name, state);
  type.cause = cause;
  type.is_from_state = !state.empty();
  if (cause == EventType::Cause::kTag) program().windows.insert(name);
  compilation().event_order.AddSampler(type.id, origin_);
  program().event_types.push_back(&type);
  return static_cast<uint32_t>(program().event_types.size() - 1);
}

std::string NodeCompiler::ClaimName(std::string_view kind, const std::string& name) const {
  std::string full = scope_->prefix() + name;
  if (name.empty() || name.find('/') != std::string::npos) {
    Error(source_["name"], fmt::format("a {} needs a 'name', without a slash", kind));
  } else if (!compilation().names.emplace(kind, full).second) {
    Error(source_["name"], fmt::format("this file has two of {} {}; give {} another 'name'", kind, Quoted(name),
                                       group_ != nullptr ? "one use of its group" : "one"));
  }
  return full;
}

}  // namespace posecast::graph
