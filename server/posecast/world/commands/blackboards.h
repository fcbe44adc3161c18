// Blackboards: named sets of values, which drive the parameters of all the characters that are bound to them.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/instance/resolved_command.h"
#include "posecast/wire/command.h"

namespace posecast::world_internal {

inline constexpr size_t kMaxBlackboards = 100'000;
// The most values on one blackboard.
inline constexpr size_t kMaxBlackboardValues = 4096;
// The most blackboards that one character can be bound to.
inline constexpr size_t kMaxBindings = 16;

// Holds a world's blackboards, and which characters are bound to each. Passing a written value on to those characters
// is CommandTransaction's job. Only the world's thread uses it, but a copy is independent.
class Blackboards {
 public:
  // One blackboard.
  struct Board {
    // Returns an error unless `set` can be written to the board. A value keeps the type that it was first written with.
    absl::Status CheckWrite(const SetParameter& set) const;

    std::map<std::string, Value> values;
    std::set<CharacterId> characters;  // The characters that are bound to it.
  };

  // Creates an empty blackboard called `name`, unless one exists.
  absl::Status Create(const std::string& name);
  // Deletes a blackboard, and every binding to it.
  absl::Status Delete(const std::string& name);
  absl::StatusOr<const Board*> Find(const std::string& name) const;
  // Returns a blackboard that is known to exist.
  Board& operator[](const std::string& name) { return boards_.at(name); }
  const std::map<std::string, Board>& boards() const { return boards_; }

  // Returns a blackboard's values, sorted by name.
  absl::StatusOr<std::vector<SetParameter>> ValuesOf(const std::string& name) const;
  // Appends to `assignments` the commands that copy the values of blackboard `name`, which must exist, to the matching
  // parameters of `program`. It leaves triggers out, since those are only for the characters that were bound when they
  // were written. It stops at the first value that does not fit its parameter.
  absl::Status ResolveValues(const std::string& name, const graph::Program& program,
                             std::vector<graph::SetCells>& assignments) const;

  // Returns the names of the blackboards that the character is bound to, in the order in which it was bound.
  std::span<const std::string> BindingsOf(CharacterId id) const {
    const auto found = bindings_.find(id);
    return found != bindings_.end() ? std::span(found->second) : std::span<const std::string>();
  }
  // Replaces the character's bindings with the blackboards in `names`, which must exist.
  void SetBindings(CharacterId id, std::vector<std::string> names);
  // Returns a copy of `bindings` that also has `name`. Fails if that blackboard does not exist, or if the result would
  // exceed kMaxBindings.
  absl::StatusOr<std::vector<std::string>> AddToBindings(std::span<const std::string> bindings,
                                                         const std::string& name) const;

 private:
  std::map<std::string, Board> boards_;
  std::map<CharacterId, std::vector<std::string>> bindings_;  // It has no entry for a character without bindings.
};

}  // namespace posecast::world_internal
