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

// What the nodes of one use of one graph file share while they are compiled.
struct FileContext {
  Variation variation;
  std::map<std::string, std::shared_ptr<NamedSyncGroup>> sync_groups;
};

// Compiles one node, or one part of a node: it knows where that was written, and offers all that a kind of node may ask
// of the compiler. It is a small value that is copied for each part. A `key` is the name of a member in the file.
//
// Whatever fails reports an error and returns a harmless stand-in, so that nodes need not check, and one run finds
// every error.
class NodeCompiler {
 public:
  // Compiles a file's root node. `lifetime` is that of the scope's values. For a child graph, `holder` is the compiler
  // of the node that names it; for the main graph it is null.
  static NodePointer CompileGraph(Scope& scope, ValueLifetime& lifetime, const std::string& variation,
                                  const NodeCompiler* holder);

  // Returns the compiler for a member of this part, or for an element of a list. `stable_name` stands for the element
  // in the names of fields, where an index would change as the file is edited.
  NodeCompiler Part(std::string_view key) const;
  NodeCompiler Part(std::string_view key, int index, std::string_view stable_name = {}) const;
  // Returns the compiler for something inside this part that has an origin of its own, as a state does.
  NodeCompiler WithNewOrigin() const;
  // Returns the compiler for expressions that are read only after all that has been compiled so far has advanced.
  NodeCompiler ReadingLate() const;
  // Returns the compiler for nodes that run here, but were written at `part` of the file, and see the names in `scope`.
  NodeCompiler WrittenIn(Scope& scope, const NodeCompiler& part, const GroupUse* group) const;
  // Returns the compiler for the definition of one of the file's groups.
  NodeCompiler GroupDefinition(std::string_view name) const;

  // Compiles the node under `key`. Its clips follow `sync`, if that is not null.
  NodePointer Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const;
  // Returns the sync group that clips here would follow, or null.
  SyncGroup* sync() const { return sync_; }

  // These three compile the expression under `key`. `has` says whether the message has one. If it does not, the result
  // is `fallback`, and without a fallback that is an error.
  Expression Number(std::string_view key, bool has, const std::string& text, std::optional<double> fallback) const;
  Expression Bool(std::string_view key, bool has, const std::string& text, bool fallback) const;
  Expression Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const;
  // Compiles an expression together with what it reads. Returns nothing after an error.
  std::optional<Symbol> Compile(std::string_view key, ParameterType type, const std::string& text) const;
  // Compiles a transition's condition, which may read the source state. Its latches are added to `latches`.
  Condition When(const std::string& text, std::vector<Latch>& latches) const;
  // Returns a plain number from the message if it is from 0 to kMaxSeconds. Otherwise reports an error and returns 0.
  double NotNegative(std::string_view key, double value) const;

  // Adds a field to the state of every character that runs the program. `is_valid` is as in StateLayout::Add. Snapshots
  // store `name`, so it must never change.
  template <typename T>
  Field<T> AddField(std::string_view name, auto is_valid, size_t count = 1) const {
    return program().layout.Add<T>(path_ + '.' + std::string(name), is_valid, count);
  }

  // Has the field keep its value in a reload, unless `meaning` changes or this node starts afresh.
  template <typename T>
  void KeepInReload(Field<T> field, uint64_t meaning = 0) const {
    program().layout.EntryOf(field).reload_key = {origin_, meaning};
  }

  // These two find a clip or a joint of the rig, by the name that is written under `key`.
  const RigClip* FindClip(std::string_view key, const std::string& name) const;
  std::optional<int> FindJoint(std::string_view key, const std::string& name) const;
  // Adds the clip to the program if it is not there yet, and returns the means for this node to play it.
  ClipPlayer AddClip(const RigClip& clip) const;
  // Returns the clip as it loops, which is the clip itself unless its first key is after time 0.
  const RigClip& AsLoop(const RigClip& clip) const;

  // Adds a graph event, and returns its index in the program's event_types. `state` is MACHINE/STATE, or empty.
  uint32_t AddGraphEvent(const std::string& name, EventType::Cause cause, const std::string& state,
                         const Source& where) const;
  // Checks that the `name` of a machine, child graph or slot is valid and unique, and returns it with its prefix.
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
  // Returns the path that starts the names of this part's fields.
  const std::string& path() const { return path_; }
  Scope& scope() const { return *scope_; }
  Compilation& compilation() const { return scope_->compilation(); }
  Program& program() const { return compilation().program; }
  Diagnostics& diagnostics() const { return compilation().diagnostics; }
  const Rig& rig() const { return *scope_->graph().rig; }
  FileContext& file() const { return *file_; }
  ValueLifetime& lifetime() const { return *lifetime_; }
  // Returns the use of the group that this part is written in, or null.
  const GroupUse* group() const { return group_; }

 private:
  NodeCompiler(Scope& scope, FileContext& file, ValueLifetime& lifetime)
      : scope_(&scope),
        file_(&file),
        source_(scope.graph().source),
        path_(scope.prefix() + "graph"),
        lifetime_(&lifetime) {}

  // Returns whether the node under `key` has a kind and is within the graph's limits. Otherwise reports an error.
  bool CheckInput(std::string_view key, const v1::Node& message) const;
  // Compiles the node that this compiler is for, with any variation already applied.
  NodePointer CompileHere(const v1::Node& message) const;
  // Gives the node the range of origins from this one to the last that has been numbered.
  NodePointer WithOrigins(NodePointer node) const;
  // Describes the position of the expression under `key`, for the expression compiler.
  ExpressionSite Site(std::string_view key) const;
  // Tells the EventOrder of the events that an expression reads.
  void NoteReads(const Uses& uses, std::string_view key) const;

  Scope* scope_;
  FileContext* file_;
  const GroupUse* group_ = nullptr;
  Source source_;
  std::string path_;
  std::string pointer_;  // The JSON pointer to `source_`.
  int depth_ = 0;
  uint32_t origin_ = 0;
  uint32_t reads_at_ = 0;  // Expressions here are read after all origins below this one have advanced.
  SyncGroup* sync_ = nullptr;
  ValueLifetime* lifetime_;
  std::vector<Latch>* latches_ = nullptr;
};

}  // namespace posecast::graph
