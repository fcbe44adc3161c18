#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/clip_player.h"
#include "posecast/graph/node.h"
#include "posecast/graph/scope.h"
#include "posecast/graph/variation.h"

namespace posecast::graph {

// All that a kind of node may ask of the compiler, for one node or one part of a node. Whatever fails reports an
// error and gives a harmless stand-in, so that nodes need not check, and one run finds every error.
class NodeCompiler {
 public:
  // Compiles a file's root node. `depth` is that of the node which holds it, if it is a child.
  static NodePointer CompileGraph(Scope& scope, const std::string& variation, const Source& variation_source,
                                  SyncGroup* sync, int depth);

  // The compiler for something inside this one, such as an element of a list. `stable_name` stands for it in the
  // names of fields, where an index would change as the file is edited.
  NodeCompiler Part(std::string_view key) const;
  NodeCompiler Part(std::string_view key, int index, std::string_view stable_name = {}) const;

  // Compiles the node under `key`. Its clips follow `sync`, if that is not null.
  NodePointer Input(std::string_view key, const v1::Node& message, SyncGroup* sync) const;
  // The synced blend that clips here would follow.
  SyncGroup* sync() const { return sync_; }

  // Compile the expression under `key`, if the message has one. Without a fallback, it must.
  Expression Number(std::string_view key, bool has, const std::string& text, std::optional<double> fallback) const;
  Expression Condition(std::string_view key, bool has, const std::string& text, bool fallback) const;
  Expression Typed(std::string_view key, ParameterType type, bool has, const std::string& text) const;
  // A transition's condition, which is about a source state and has latches of its own.
  Symbol When(bool has, const std::string& text, std::vector<Latch>& latches) const;
  // Checks a number that is written as itself.
  double NotNegative(std::string_view key, double value) const;

  template <typename T>
  Field<T> AddField(std::string_view name, size_t count = 1) const {
    return program().layout.Add<T>(path_ + '.' + std::string(name), count);
  }

  // Find things of the rig by the name under `key`.
  std::optional<ClipPlayer> FindClip(std::string_view key, const std::string& name) const;
  uint16_t FindMask(std::string_view key, const std::string& name) const;
  std::optional<int> FindJoint(std::string_view key, const std::string& name) const;
  // Returns its index in the program's event_types.
  uint32_t AddGraphEvent(const std::string& name, const Source& where) const;

  // The number of this node, and that which the next thing to be numbered will get.
  uint32_t origin() const { return origin_; }
  uint32_t next_origin() const { return scope_->build().origins; }
  uint32_t TakeOrigin() const { return scope_->build().origins++; }

  void Error(const Source& where, std::string_view message) const { diagnostics().Error(where, message); }
  Source operator[](std::string_view key) const { return source_[key]; }
  const Source& source() const { return source_; }

  Scope& scope() const { return *scope_; }
  Program& program() const { return scope_->build().program; }
  Diagnostics& diagnostics() const { return scope_->build().diagnostics; }
  const Rig& rig() const { return *scope_->graph().rig; }
  int depth() const { return depth_; }

 private:
  NodeCompiler(Scope& scope, const Variation& variation, int depth)
      : scope_(&scope),
        variation_(&variation),
        source_(scope.graph().source),
        path_(scope.prefix() + "graph"),
        depth_(depth) {}

  ExpressionSite Site(std::string_view key) const;

  Scope* scope_;
  const Variation* variation_;
  Source source_;
  std::string path_;
  int depth_;
  uint32_t origin_ = 0;
  SyncGroup* sync_ = nullptr;
  std::vector<Latch>* latches_ = nullptr;
};

}  // namespace posecast::graph
