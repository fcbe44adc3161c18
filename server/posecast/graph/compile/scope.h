#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <google/protobuf/map.h>

#include "posecast/graph/compile/build.h"
#include "posecast/graph/expression/compile.h"
#include "posecast/graph/values.h"

namespace posecast::v1 {
class Parameter;
}

namespace posecast::graph {

// Whether a child graph's parameter of type `to` takes its parent's parameter or value of type `from`.
constexpr bool Passes(ParameterType from, ParameterType to) {
  return from == to || (from == ParameterType::kInt && to == ParameterType::kFloat);
}

// The parameters and values of one use of one graph file, or the values of one of its nodes or groups. The main graph's
// parameters are fields of the state. A child's are other names for its parent's, so passing them down costs nothing.
class Scope final : public Names {
 public:
  // Named expressions, and where they stand.
  struct Values {
    const google::protobuf::Map<std::string, std::string>& texts;
    Source source;
    std::string path;
    Lifetime& lifetime;
    std::vector<Latch>* latches;
    uint32_t origin = StateLayout::kWholeGraph;  // Of the node that has them.
  };

  // A file's. `prefix` is empty for the main graph, and for a child is its node's full name and a slash.
  Scope(Build& build, const GraphSource& graph, Scope* parent, std::string prefix, Lifetime& lifetime);
  // One inside a file, whose names hide those of `outer`.
  Scope(Scope& outer, std::string prefix);

  // Whether that many more names are within the limits.
  bool HasRoomFor(size_t count, const Source& where) const;
  void AddValues(const Values& values);
  // Makes a value of an expression that has been compiled. Without one, uses of the name fail in silence.
  void AddValue(const std::string& name, std::optional<Symbol> symbol, const Source& where, Lifetime& lifetime);

  Build& build() const { return build_; }
  const GraphSource& graph() const { return graph_; }
  Scope& file() { return outer_ != nullptr ? outer_->file() : *this; }
  // Where this file is a child; null in the main graph.
  const Scope* parent() const { return parent_; }
  const std::string& prefix() const { return prefix_; }

  bool Has(std::string_view name) const override;
  const Symbol* Find(std::string_view name, const Source& where) override;
  // Of a file's scope, by name.
  std::vector<Symbol> Symbols() const;
  bool IsRead(const std::string& name) const { return symbols_.at(name).is_read; }

 private:
  struct Entry {
    enum class Stage : uint8_t { kWaiting, kCompiling, kDone };

    Stage stage = Stage::kWaiting;
    std::optional<Symbol> symbol;  // None if it has an error.
    bool is_read = false;
  };

  Entry* Lookup(std::string_view name);
  std::optional<Symbol> Declare(const std::string& name, const v1::Parameter& parameter, const Source& source);
  Symbol AddParameter(const ParameterInfo& info, const Cells& initial, const v1::Parameter& message);
  Symbol Inherit(const ParameterInfo& info, const Cells& fallback, const Source& source);
  void CompileValue(const std::string& name, Entry& entry);

  Build& build_;
  const GraphSource& graph_;
  Scope* parent_;
  Scope* outer_ = nullptr;
  std::string prefix_;
  std::map<std::string, Entry, std::less<>> symbols_;

  // During AddValues.
  const Values* values_ = nullptr;
  std::vector<std::string_view> in_progress_;
};

}  // namespace posecast::graph
