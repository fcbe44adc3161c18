// The names that expressions can use while a graph is compiled.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <google/protobuf/map.h>

#include "posecast/graph/compile/compilation.h"
#include "posecast/graph/expression/compile.h"
#include "posecast/graph/values.h"

namespace posecast::v1 {
class Parameter;
}

namespace posecast::graph {

// A symbol table. It holds the parameters and values (named expressions) of one use of a graph file, or the values of
// one of its nodes or groups. The main graph's parameters are fields of the state. A child graph's parameters are
// aliases of its parent's, so passing them down costs nothing.
class Scope final : public Names {
 public:
  // A `values` member of a file or a node, which is a map of named expressions, and where it was written.
  struct Values {
    const google::protobuf::Map<std::string, std::string>& texts;
    Source source;
    std::string path;  // The start of the names of the fields that the expressions need.
    ExpressionState& lifetime;
    std::vector<Latch>* latches;                 // Null for a file's values, which cannot use latch().
    uint32_t origin = StateLayout::kWholeGraph;  // The origin of the node that has the values.
  };

  // Makes the scope of a file, and compiles its parameters and values. `prefix` is empty for the main graph. For a
  // child graph it is the full name of the node that uses it, and a slash.
  Scope(Compilation& compilation, const GraphSource& graph, Scope* parent, std::string prefix,
        ExpressionState& lifetime);
  // Makes an empty scope nested in `outer`, in the same file. Its names shadow those of `outer`.
  Scope(Scope& outer, std::string prefix);

  // Returns whether `count` more names fit within the limits. If not, reports an error.
  bool HasRoomFor(size_t count, const Source& where) const;
  // Compiles `values` and adds them to the scope, in dependency order.
  void AddValues(const Values& values);
  // Adds a value whose expression has been compiled. Without a `symbol`, uses of the name fail with no further error.
  void AddValue(const std::string& name, std::optional<Symbol> symbol, const Source& where, ExpressionState& lifetime);

  Compilation& compilation() const { return compilation_; }
  const GraphSource& graph() const { return graph_; }
  // Returns the outermost scope of this file.
  Scope& file() { return outer_ != nullptr ? outer_->file() : *this; }
  // Returns the scope of the parent graph's node that uses this file, or null in the main graph.
  const Scope* parent() const { return parent_; }
  const std::string& prefix() const { return prefix_; }

  bool Has(std::string_view name) const override;
  const Symbol* Find(std::string_view name, const Source& where) override;
  // Returns this scope's own parameters and values, sorted by name.
  std::vector<Symbol> Symbols() const;
  // Returns whether any expression has read `name`, which must be declared in this scope itself.
  bool IsRead(const std::string& name) const { return symbols_.at(name).is_read; }

 private:
  // A parameter or a value.
  struct Entry {
    enum class Stage : uint8_t { kWaiting, kCompiling, kDone };

    Stage stage = Stage::kWaiting;
    std::optional<Symbol> symbol;  // Empty until it has been compiled, and after an error.
    bool is_read = false;
  };

  // Finds a name here or in an outer scope, and marks it as read. Returns null if there is none.
  Entry* Lookup(std::string_view name);
  // Checks a parameter's declaration, and then calls AddParameter or Inherit.
  std::optional<Symbol> Declare(const std::string& name, const v1::Parameter& parameter, const Source& source);
  // Adds a parameter of the main graph to the program and its state.
  Symbol AddParameter(const ParameterInfo& info, const Cells& initial, const v1::Parameter& message);
  // Binds a child graph's parameter to the parent's parameter or value with the same name, or to the constant
  // `fallback` if the parent has none of a compatible type.
  Symbol Inherit(const ParameterInfo& info, const Cells& fallback, const Source& source);
  // Compiles the value called `name`, unless `entry` is already compiled or being compiled.
  void CompileValue(const std::string& name, Entry& entry);

  Compilation& compilation_;
  const GraphSource& graph_;
  Scope* parent_;
  Scope* outer_ = nullptr;
  std::string prefix_;
  std::map<std::string, Entry, std::less<>> symbols_;

  // These two are set only during AddValues. `in_progress_` is the stack of the values that are being compiled.
  const Values* values_ = nullptr;
  std::vector<std::string_view> in_progress_;
};

}  // namespace posecast::graph
