// Carries a character's progress over a reload, from the old version of its graph to the new one.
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

// Records the old graph's progress, so that the new graph's nodes can look it up as they start and resume from it. It
// lives for one reload of one character.
//
// Machines and layers are matched by their names, and all other state by the names of its fields. A field whose node
// has moved, as when another node is wrapped around it, is matched with one of the same kind in the same state.
class Resumption {
 public:
  // One of the states that a machine was mixing. It is a Machine::Fade with the state's name in place of its index,
  // plus the progress of the state's pose.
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

  // `prefix_of` returns the prefix of a new graph's names, which tells the graphs in slots apart. The old graphs must
  // be added under the same prefixes. The function must outlive this object.
  Resumption(absl::FunctionRef<std::string(const Context&)> prefix_of, bool has_same_skeleton)
      : prefix_of_(prefix_of), has_same_skeleton_(has_same_skeleton) {}

  // Records the fields of the old graph whose names start with `prefix`. `layout` and `fields` must outlive this
  // object.
  void AddFields(const std::string& prefix, const StateLayout& layout, const std::byte* fields);
  // Records the states that an old machine was mixing. `path` is the machine's name, after its graph's prefix.
  void AddMachine(const std::string& path, std::vector<Fade> fades) { machines_.emplace(path, std::move(fades)); }
  // Records the progress of an old layer. `path` is the layer's name, after its graph's prefix.
  void AddLayer(const std::string& path, double progress) { layers_.emplace(path, progress); }

  // Returns the states that the machine was mixing, oldest first, or none if `machine` was not running.
  std::span<const Fade> FadesOf(const std::string& machine, const Context& context) const;
  // Returns the offset to start the layer `name` at: its old progress, or its beginning if none was recorded.
  StartOffset OffsetOfLayer(const std::string& name, const Context& context) const;

  // Records that `nodes` could not resume, so that their fields are not restored.
  void StartAfresh(const Context& context, OriginRange nodes) { fresh_.emplace_back(context.library(), nodes); }
  // Restores `field` to its value in the old graph. Returns false if there is no usable old value.
  template <typename T>
  bool Restore(Context& context, Field<T> field) const {
    return Restore(context, context.program().layout.EntryOf(field));
  }
  // Restores every field that is kept in a reload. Call it once the new graph has started.
  void RestoreAll(Context& context) const;

 private:
  // A field of an old graph, and the bytes of its value.
  struct OldField {
    const StateLayout::Entry* entry;
    const std::byte* value;
  };

  // Maps a field of the new graph to its value in the old graph.
  using Matches = std::map<const StateLayout::Entry*, const std::byte*>;

  // Returns the old value for each field of the context's graph that has one.
  const Matches& MatchesFor(const Context& context) const;
  bool Restore(Context& context, const StateLayout::Entry& entry) const;

  absl::FunctionRef<std::string(const Context&)> prefix_of_;
  bool has_same_skeleton_;
  std::map<std::string, std::vector<OldField>>
      fields_;  // The old fields that are kept in a reload, by their graph's prefix.
  mutable std::map<std::string, Matches> matches_;  // A cache of MatchesFor, by prefix.
  std::map<std::string, std::vector<Fade>> machines_;
  std::map<std::string, double> layers_;  // Each layer's progress, by its full name.
  std::vector<std::pair<uint8_t, OriginRange>>
      fresh_;  // The nodes that have started afresh, each with its library index.
};

}  // namespace posecast::graph
