// An order is a command that has been checked against its character's program, and has had its names looked up.
#pragma once

#include <variant>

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
};

// A SetLayerWeight is for an attached graph, which is known only when it is applied.
using Order =
    std::variant<SetCells, Place, SetRate, Play, FillSlot, GiveWeight, SetLayerWeight, ChangeProgram, Player::Control>;

// The other commands, such as Bind and Follow, are a world's business.
absl::StatusOr<Order> Resolve(const Command& command, const Program& program, const Catalog& catalog);
absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program);
// Checks it, and makes its rotation exactly a unit.
absl::StatusOr<Placement> Resolve(const Placement& placement);

// Whether it can still fail, depending on the state that it finds.
inline bool DependsOnState(const Order& order) {
  return std::holds_alternative<Play>(order) || std::holds_alternative<SetLayerWeight>(order) ||
         std::holds_alternative<FillSlot>(order) || std::holds_alternative<ChangeProgram>(order) ||
         std::holds_alternative<Player::Control>(order);
}

}  // namespace posecast::graph
