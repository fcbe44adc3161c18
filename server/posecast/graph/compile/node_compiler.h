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

// What the nodes of one use of one file share while they are compiled.
struct FileParts {
  Variation variation;
  std::map<std::string, std::shared_ptr<NamedSyncGroup>> sync_groups;
};

// All that a kind of node may ask of the compiler, for one node or one part of a node. Whatever fails reports an
// error and gives a harmless stand-in, so that nodes need not check, and one run finds every error.
class NodeCompiler {
 public:
  // Compiles a file's root node. `lifetime` is that of the scope's values, and `holder` the node that a child is in.
  static NodePointer CompileGraph(Scope& scope, Lifetime& lifetime, const std::string& variation,
                                  const NodeCompiler* holder);

  // The compiler for something inside this one, such as an element of a list. `stable_name` stands for it in the
  // names of fields, where an index would change as the file is edited.
  NodeCompiler Part(std::string_view key) const;
  NodeCompiler Part(std::string_view key, int index, std::string_view stable_name = {}) const;
  // For something inside this one that has a number of its own, as a state does.
  NodeCompiler Numbered() const;
  // For expressions that are read only once all that has been compiled so far has advanced.
  NodeCompiler ReadingLate() const;
  // For nodes that run here, but were written in another part of the file.
  NodeCompiler Elsewhere(Scope& scope, const NodeCompiler& part, const GroupUse* group) const;
  // The part that defines one of the file's groups.
  NodeCompiler GroupDefinition(std::string_view name) const;

  // Compiles the node under `key`. Its clips follow `sync`, if that is not null.
  NodePointer Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const;
  // What clips here would follow.
  SyncGroup* sync() const { return sync_; }

  // Compile the expression under `key`, if the message has one. Without a fallback, it must.
  Expression Number(std::string_view key, bool has, const std::string& text, std::optional<double> fallback) const;
  Expression Bool(std::string_view key, bool has, const std::string& text, bool fallback) const;
  Expression Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const;
  // Nothing after an error.
  std::optional<Symbol> Compile(std::string_view key, ParameterType type, const std::string& text) const;
  // A transition's condition, which is about a source state and has latches of its own.
  Condition When(const std::string& text, std::vector<Latch>& latches) const;
  // Checks a number that is written as itself.
  double NotNegative(std::string_view key, double value) const;

  template <typename T>
  Field<T> AddField(std::string_view name, auto is_sound, size_t count = 1) const {
    return program().layout.Add<T>(path_ + '.' + std::string(name), is_sound, count);
  }

  // Has the field keep its value in a reload, unless `meaning` changes or this node starts afresh.
  template <typename T>
  void KeepInReload(Field<T> field, uint64_t meaning = 0) const {
    program().layout.EntryOf(field).kept = {origin_, meaning};
  }

  // Find things of the rig by the name under `key`.
  const RigClip* FindClip(std::string_view key, const std::string& name) const;
  std::optional<int> FindJoint(std::string_view key, const std::string& name) const;
  // Adds the clip to the program.
  ClipPlayer Use(const RigClip& clip) const;
  // The clip as it loops, which is the clip itself unless its first key is late.
  const RigClip& AsLoop(const RigClip& clip) const;

  // Returns its index in the program's event_types. `state` is MACHINE/STATE, or empty.
  uint32_t AddGraphEvent(const std::string& name, EventType::Cause cause, const std::string& state,
                         const Source& where) const;
  // Checks the `name` of a machine, child graph or slot, and returns it with its prefix.
  std::string ClaimName(std::string_view kind, const std::string& name) const;

  // The number of this node, and that which the next thing to be numbered will get.
  uint32_t origin() const { return origin_; }
  uint32_t next_origin() const { return build().origins; }

  void Error(const Source& where, std::string_view message) const { diagnostics().Error(where, message); }
  void Error(const Source& where, absl::FunctionRef<std::string()> slow) const { diagnostics().Error(where, slow); }
  Source operator[](std::string_view key) const { return source_[key]; }
  const Source& source() const { return source_; }
  const std::string& path() const { return path_; }
  Scope& scope() const { return *scope_; }
  Build& build() const { return scope_->build(); }
  Program& program() const { return build().program; }
  Diagnostics& diagnostics() const { return build().diagnostics; }
  const Rig& rig() const { return *scope_->graph().rig; }
  FileParts& file() const { return *file_; }
  Lifetime& lifetime() const { return *lifetime_; }
  // The group that this is written in, or null.
  const GroupUse* group() const { return group_; }

 private:
  NodeCompiler(Scope& scope, FileParts& file, Lifetime& lifetime)
      : scope_(&scope),
        file_(&file),
        source_(scope.graph().source),
        path_(scope.prefix() + "graph"),
        lifetime_(&lifetime) {}

  bool CanHold(std::string_view key, const v1::Node& message) const;
  NodePointer CompileHere(const v1::Node& message) const;
  NodePointer Numbering(NodePointer node) const;
  ExpressionSite Site(std::string_view key) const;
  void NoteReads(const Uses& uses, std::string_view key) const;

  Scope* scope_;
  FileParts* file_;
  const GroupUse* group_ = nullptr;
  Source source_;
  std::string path_;
  std::string pointer_;  // To `source_`.
  int depth_ = 0;
  uint32_t origin_ = 0;
  uint32_t reads_at_ = 0;
  SyncGroup* sync_ = nullptr;
  Lifetime* lifetime_;
  std::vector<Latch>* latches_ = nullptr;
};

}  // namespace posecast::graph
