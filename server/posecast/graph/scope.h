#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "posecast/graph/expression/compile.h"
#include "posecast/graph/values.h"
#include "posecast/rig/sources.h"

namespace posecast::v1 {
class Parameter;
}

namespace posecast::graph {

// What all the files of one program share while it is compiled.
struct Build {
  Program& program;
  GraphFinder& finder;
  Diagnostics& diagnostics;

  uint32_t origins = 0;  // Numbered so far.
  std::vector<std::pair<Field<double>, double>> initial_cells;

  struct ClipPlaces {
    uint16_t index;
    uint32_t first_event;
  };
  std::map<const RigClip*, ClipPlaces> clips;
  std::map<const Mask*, uint16_t> masks;
};

// Whether a child graph's parameter of type `to` takes its parent's parameter or value of type `from`.
constexpr bool Passes(ParameterType from, ParameterType to) {
  return from == to || (from == ParameterType::kInt && to == ParameterType::kFloat);
}

// One use of one graph file, with its parameters and values. The main graph's parameters are fields of the state. A
// child's are other names for its parent's, so passing them down costs nothing.
class Scope final : public Names {
 public:
  // `prefix` is empty for the main graph, and for a child is its node's name and a slash, after its parent's prefix.
  Scope(Build& build, const GraphSource& graph, Scope* parent, std::string prefix);

  Build& build() const { return build_; }
  const GraphSource& graph() const { return graph_; }
  const Scope* parent() const { return parent_; }
  const std::string& prefix() const { return prefix_; }

  bool Has(std::string_view name) const override { return symbols_.contains(name); }
  const Symbol* Find(std::string_view name, const Source& where) override;
  // By name.
  std::vector<Symbol> Symbols() const;

  // Reports a name of a machine, child graph or slot that the file has already given to another.
  void ClaimName(std::string_view kind, const std::string& name, const Source& where);

 private:
  struct Entry {
    enum class Stage : uint8_t { kWaiting, kCompiling, kDone };

    Stage stage = Stage::kWaiting;
    std::optional<Symbol> symbol;  // None if it has an error.
  };

  std::optional<Symbol> Declare(const std::string& name, const v1::Parameter& parameter, const Source& source);
  Symbol AddParameter(const ParameterInfo& info, const Cells& initial, const v1::Parameter& message);
  Symbol Inherit(const ParameterInfo& info, const Cells& fallback, const Source& source);
  void CompileValue(const std::string& name, Entry& entry);

  Build& build_;
  const GraphSource& graph_;
  Scope* parent_;
  std::string prefix_;
  std::map<std::string, Entry, std::less<>> symbols_;
  std::set<std::pair<std::string, std::string>> claimed_;
  int values_in_progress_ = 0;
};

}  // namespace posecast::graph
