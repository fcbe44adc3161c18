// An order is a command that has been checked against its character's program, and has had its names looked up.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/nodes/player.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

struct SetCells {
  const Parameter* parameter;
  Cells cells;
};

struct FillSlot {
  size_t slot;
  const Program* program;  // Null empties it.
  bool replace;
  double duration;
};

struct GiveWeight {
  Field<double> field;
  double weight;
};

struct ChangeProgram {
  const Program* program;
  double duration;
  // With this, the program is another version of the character's own. Its machines go on in their states, and its
  // attached graphs are taken from here too.
  std::shared_ptr<const Catalog> reloaded;
};

// A SetLayerWeight is for an attached graph, which is known only when it is applied.
using ResolvedCommand =
    std::variant<SetCells, Place, SetRate, Play, FillSlot, GiveWeight, SetLayerWeight, ChangeProgram, Player::Control>;

// The other commands, such as Bind and Follow, are a world's business.
absl::StatusOr<ResolvedCommand> Resolve(const Command& command, const Program& program, const Catalog& catalog);
absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program);
// Checks it, and makes its rotation exactly a unit.
absl::StatusOr<Placement> Resolve(const Placement& placement);

// Nearly all commands set a number or a flag, or move the character. Those that come before any other are kept in this
// smaller form.
struct Input {
  struct Assignment {
    const Parameter* parameter;
    double cell;
  };

  // Takes all the commands, or none if one is of another kind or is wrong.
  bool Take(std::span<const Command> commands, const Program& program);
  void Clear() {
    assignments.clear();
    placement.reset();
  }

  std::vector<Assignment> assignments;
  std::optional<Placement> placement;
};

// All that waits for a character's next tick.
struct ResolvedCommands {
  size_t size() const { return input.assignments.size() + list.size(); }
  bool empty() const { return size() == 0 && !input.placement; }
  void Clear() {
    input.Clear();
    list.clear();
    next_program = nullptr;
  }

  Input input;
  std::vector<ResolvedCommand> list;
  const Program* next_program = nullptr;  // That of the last ChangeProgram in the list. A world keeps this up to date.
};

// Whether it can still fail, depending on the state that it finds.
inline bool DependsOnState(const ResolvedCommand& order) {
  return std::holds_alternative<Play>(order) || std::holds_alternative<SetLayerWeight>(order) ||
         std::holds_alternative<FillSlot>(order) || std::holds_alternative<ChangeProgram>(order) ||
         std::holds_alternative<Player::Control>(order);
}

}  // namespace posecast::graph
