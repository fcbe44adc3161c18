// The interface through which each kind of node compiles its message.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/compile/scope.h"
#include "posecast/graph/compile/variation.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

struct GroupUse;
class NamedSyncGroup;

// The state that all the nodes of a graph file share while they are compiled. Each use of a child graph has its own.
struct FileContext {
  Variation variation;
  std::map<std::string, std::shared_ptr<NamedSyncGroup>> sync_groups;
};

// The context for compiling one node, or one *part* of a node, such as a layer or a transition. It tracks the location
// in the file, and provides every compiler service that a kind of node needs. It is a small value that is copied for
// each part. A `key` is the name of a JSON member.
//
// A method that fails reports an error and returns a harmless placeholder, so that nodes need not check, and one run
// finds every error.
class NodeCompiler {
 public:
  // Compiles a graph file's root node. `lifetime` tracks the state of the file's `values`. For a child graph, `holder`
  // is the compiler of the node that refers to it; for the main graph it is null.
  static NodePointer CompileGraph(Scope& scope, ExpressionState& lifetime, const std::string& variation,
                                  const NodeCompiler* holder);

  // Returns the compiler for the member `key` of this part.
  NodeCompiler Part(std::string_view key) const;
  // Returns the compiler for element `index` of the list `key`. If `stable_name` is given, the names of the element's
  // fields use it instead of `index`, which would change as the file is edited.
  NodeCompiler Part(std::string_view key, int index, std::string_view stable_name = {}) const;
  // Returns a copy of this compiler with the next unused origin, for something that needs its own, such as a state.
  NodeCompiler WithNewOrigin() const;
  // Returns a copy of this compiler for expressions that are evaluated only after every node compiled so far has
  // advanced. This affects only the warnings of EventOrder.
  NodeCompiler ReadingLate() const;
  // Returns a copy of this compiler for inlining nodes that are written elsewhere in the file, as a group's are. The
  // copy takes its source location from `part`, looks names up in `scope`, and has `group` as its group().
  NodeCompiler WrittenIn(Scope& scope, const NodeCompiler& part, const GroupUse* group) const;
  // Returns the compiler for the definition of `name` in the file's `groups`, which are reusable subgraphs.
  NodeCompiler GroupDefinition(std::string_view name) const;

  // Compiles `message`, the input node under `key`. Its clips join the sync group `sync`, if that is not null.
  NodePointer Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const;
  // Returns the sync group that clips here would follow, or null.
  SyncGroup* sync() const { return sync_; }

  // These three compile `text`, the expression under `key`, as a float, a bool or a `type`. `has` says whether the
  // message has the expression. If it does not, the result is `fallback`, and without a fallback that is an error.
  Expression Number(std::string_view key, bool has, const std::string& text, std::optional<double> fallback) const;
  Expression Bool(std::string_view key, bool has, const std::string& text, bool fallback) const;
  Expression Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const;
  // Compiles `text`, the expression under `key`, and returns it with its dependencies. Returns nothing after an error.
  std::optional<Symbol> Compile(std::string_view key, ParameterType type, const std::string& text) const;
  // Compiles a transition's `when` condition, which may read the source state. Its latch() calls are added to
  // `latches`.
  Condition When(const std::string& text, std::vector<Latch>& latches) const;
  // Validates `value`, the number under `key`. Returns it if it is from 0 to kMaxSeconds, and otherwise reports an
  // error and returns 0.
  double CheckedSeconds(std::string_view key, double value) const;
  // Does the same for a number that the message may lack, as `has` says. The result is then `fallback`.
  double Setting(std::string_view key, bool has, double value, double fallback) const {
    return has ? CheckedSeconds(key, value) : fallback;
  }

  // Adds a field to the state of every character that runs the program. `is_valid` is as in StateLayout::Add. Snapshots
  // store `name`, so it must never change.
  template <typename T>
  Field<T> AddField(std::string_view name, auto is_valid, size_t count = 1) const {
    return program().layout.Add<T>(path_ + '.' + std::string(name), is_valid, count);
  }

  // Makes `field` keep its value across a reload, unless this node restarts or `meaning` changes. `meaning` is a hash
  // of whatever the value depends on, such as the clip that a playhead is in.
  template <typename T>
  void KeepInReload(Field<T> field, uint64_t meaning = 0) const {
    program().layout.EntryOf(field).reload_key = {origin_, meaning};
  }

  // These three look up the rig's clip, joint or socket called `name`. If there is none, they report an error at `key`,
  // and return null or nothing.
  const RigClip* FindClip(std::string_view key, const std::string& name) const;
  std::optional<int> FindJoint(std::string_view key, const std::string& name) const;
  const Socket* FindSocket(std::string_view key, const std::string& name) const;
  // Reports an error at `key` unless `joint` is below the joint `ancestor`.
  void CheckBelow(std::string_view key, int joint, int ancestor) const;
  // Reports an error unless some clip has a window called `name`, among Compilation::played_clips from `first_clip` on.
  void CheckWindow(const Source& where, const std::string& name, size_t first_clip) const;
  // Adds `clip` to the program if it is not there yet, and returns a ClipPlayer with which this node can play it.
  ClipPlayer AddClip(const RigClip& clip) const;
  // Returns the version of `clip` to loop: a copy trimmed to start at its first key, or `clip` itself if that key is at
  // time 0.
  const RigClip& AsLoop(const RigClip& clip) const;

  // Adds an event that the graph itself emits, such as a tag, and returns its index in Program::event_types. `state` is
  // the emitting state as MACHINE/STATE, or empty.
  uint32_t AddGraphEvent(const std::string& name, EventType::Cause cause, const std::string& state,
                         const Source& where) const;
  // Reserves `name` for a machine, child graph or slot, as `kind` says, and reports an error if it is invalid or taken.
  // Returns the full name, with the scope's prefix.
  std::string ClaimName(std::string_view kind, const std::string& name) const;

  // These two return the origin of this node, and the origin that the next node or state will get.
  uint32_t origin() const { return origin_; }
  uint32_t next_origin() const { return compilation().origins; }

  void Error(const Source& where, std::string_view message) const { diagnostics().Error(where, message); }
  // Reports an error whose message is slow to make, and so is made only if it is needed.
  void Error(const Source& where, absl::FunctionRef<std::string()> slow) const { diagnostics().Error(where, slow); }
  // Returns where the member `key` was written, for an error.
  Source operator[](std::string_view key) const { return source_[key]; }
  const Source& source() const { return source_; }
  // Returns this part's dotted path, which prefixes the names of its fields.
  const std::string& path() const { return path_; }
  Scope& scope() const { return *scope_; }
  Compilation& compilation() const { return scope_->compilation(); }
  Program& program() const { return compilation().program; }
  Diagnostics& diagnostics() const { return compilation().diagnostics; }
  const Rig& rig() const { return *scope_->graph().rig; }
  FileContext& file() const { return *file_; }
  // Returns the list of the cached values and stateful calls of the node or file that is being compiled.
  ExpressionState& lifetime() const { return *lifetime_; }
  // Returns the instantiation of the group whose definition contains this part, or null outside any group.
  const GroupUse* group() const { return group_; }

 private:
  NodeCompiler(Scope& scope, FileContext& file, ExpressionState& lifetime)
      : scope_(&scope),
        file_(&file),
        source_(scope.graph().source),
        path_(scope.prefix() + "graph"),
        lifetime_(&lifetime) {}

  // Returns whether the node under `key` has a kind and is within the graph's limits. Otherwise reports an error.
  bool CheckInput(std::string_view key, const v1::Node& message) const;
  // Compiles `message` as the node at this compiler's location. Any variation must already have been applied to it.
  NodePointer CompileHere(const v1::Node& message) const;
  // Sets the node's range of origins, which covers the node and all its descendants, and returns the node.
  NodePointer WithOrigins(NodePointer node) const;
  // Returns the context that the expression compiler needs for the expression under `key`.
  ExpressionSite Site(std::string_view key) const;
  // Records in the EventOrder that the expression under `key` reads the events in `uses`.
  void NoteReads(const Uses& uses, std::string_view key) const;

  Scope* scope_;
  FileContext* file_;
  const GroupUse* group_ = nullptr;
  Source source_;
  std::string path_;
  std::string pointer_;  // The JSON pointer to `source_`.
  int depth_ = 0;        // How many nodes enclose this part.
  uint32_t origin_ = 0;
  uint32_t reads_at_ = 0;  // Expressions here are read after all origins below this one have advanced.
  SyncGroup* sync_ = nullptr;
  ExpressionState* lifetime_;
  std::vector<Latch>* latches_ = nullptr;  // Collects the latch() calls of the node that is being compiled.
};

}  // namespace posecast::graph
