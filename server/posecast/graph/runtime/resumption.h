// Where a character's graph was before a reload, for the new version of the graph to go on from. Machines and layers
// are matched by their names, and all other state by the names of its fields. A field whose node has moved, as when
// another node is wrapped round it, is matched with one of the same kind in the same state.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/runtime/context.h"
#include "posecast/graph/runtime/easing.h"

namespace posecast::graph {

class Resumption {
 public:
  // One of the states that a machine was mixing.
  struct Fade {
    std::string state;
    double seconds;
    float duration;
    Ease ease;
    bool takes_motion;
    uint16_t frozen;
    bool is_muted;
    double progress;
  };

  // `prefix_of` tells the new graphs in slots apart, and the old ones are added under the same prefixes.
  Resumption(absl::FunctionRef<std::string(const Context&)> prefix_of, bool has_same_skeleton)
      : prefix_of_(prefix_of), has_same_skeleton_(has_same_skeleton) {}

  // These say what the old graphs had. `fields` must outlive this.
  void AddFields(const std::string& prefix, const StateLayout& layout, const std::byte* fields);
  void AddMachine(const std::string& path, std::vector<Fade> fades) { machines_.emplace(path, std::move(fades)); }
  void AddLayer(const std::string& path, double progress) { layers_.emplace(path, progress); }

  // Oldest first. Empty if no machine of that name was running.
  std::span<const Fade> FadesOf(const std::string& machine, const Context& context) const;
  Offset OffsetOfLayer(const std::string& name, const Context& context) const;

  // Says that a node could not go on from where it was, so nothing inside it keeps its fields.
  void StartAfresh(const Context& context, Origins nodes) { fresh_.emplace_back(context.library(), nodes); }
  // Gives one field the value that it had, and returns whether it could.
  template <typename T>
  bool Recall(Context& context, Field<T> field) const {
    return Recall(context, context.program().layout.EntryOf(field));
  }
  // The same for every field that is kept in a reload. Call it once the new graph has started.
  void RecallAll(Context& context) const;

 private:
  struct OldField {
    const StateLayout::Entry* entry;
    const std::byte* value;
  };

  using Matches = std::map<const StateLayout::Entry*, const std::byte*>;

  // Returns the old value for each field of the context's graph that has one.
  const Matches& MatchesFor(const Context& context) const;
  bool Recall(Context& context, const StateLayout::Entry& entry) const;

  absl::FunctionRef<std::string(const Context&)> prefix_of_;
  bool has_same_skeleton_;
  std::map<std::string, std::vector<OldField>> fields_;  // By prefix.
  mutable std::map<std::string, Matches> matches_;       // Likewise.
  std::map<std::string, std::vector<Fade>> machines_;
  std::map<std::string, double> layers_;
  std::vector<std::pair<uint8_t, Origins>> fresh_;  // Each with its library.
};

}  // namespace posecast::graph
