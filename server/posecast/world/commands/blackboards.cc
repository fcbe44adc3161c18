#include "posecast/world/commands/blackboards.h"

#include <algorithm>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/values.h"

namespace posecast::world_internal {
namespace {

constexpr size_t kMaxNameBytes = 256;

// Returns an error if `name` is empty or too long. `what` is the subject of the error's message.
absl::Status CheckNameLength(std::string_view what, const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} needs a name of 1 to {} bytes", what, kMaxNameBytes));
}

// Returns the most general type of parameter that the value could be meant for. An int may stand for a float, and a
// vector for a target.
ParameterType WidestTypeOf(const Value& value) {
  const ParameterType type = graph::TypeOf(value);
  if (type == ParameterType::kInt) return ParameterType::kFloat;
  return type == ParameterType::kVector ? ParameterType::kTarget : type;
}

}  // namespace

absl::Status Blackboards::Board::CheckWrite(const SetParameter& set) const {
  POSECAST_TRY(CheckNameLength("a blackboard's value", set.name));
  const auto held = values.find(set.name);
  if (held == values.end() && values.size() >= kMaxBlackboardValues) {
    return absl::ResourceExhaustedError(
        fmt::format("the blackboard is at its limit of {} values", kMaxBlackboardValues));
  }
  // A blackboard has no skeleton, so a target's joint is checked later, for each character.
  Value value = set.value;
  if (auto* target = std::get_if<Target>(&value)) target->space = Target::Space::kCharacter;
  static const Rig no_rig;
  const absl::Status status =
      graph::ToCells(WidestTypeOf(held != values.end() ? held->second : value), value, no_rig).status();
  return status.ok()
             ? status
             : absl::Status(status.code(), fmt::format("value {} {}", Quoted(set.name), std::string(status.message())));
}

absl::Status Blackboards::Create(const std::string& name) {
  POSECAST_TRY(CheckNameLength("a blackboard", name));
  if (boards_.size() >= kMaxBlackboards) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} blackboards", kMaxBlackboards));
  }
  boards_.try_emplace(name);
  return absl::OkStatus();
}

absl::Status Blackboards::Delete(const std::string& name) {
  POSECAST_ASSIGN(const Board* board, Find(name));
  for (const CharacterId id : board->characters) {
    std::erase(bindings_[id], name);
    if (bindings_[id].empty()) bindings_.erase(id);
  }
  boards_.erase(name);
  return absl::OkStatus();
}

absl::StatusOr<const Blackboards::Board*> Blackboards::Find(const std::string& name) const {
  const auto found = boards_.find(name);
  if (found == boards_.end()) return absl::NotFoundError(fmt::format("there is no blackboard {}", Quoted(name)));
  return &found->second;
}

absl::StatusOr<std::vector<SetParameter>> Blackboards::ValuesOf(const std::string& name) const {
  POSECAST_ASSIGN(const Board* board, Find(name));
  std::vector<SetParameter> values;
  values.reserve(board->values.size());
  for (const auto& [key, value] : board->values) values.push_back({key, value});
  return values;
}

absl::Status Blackboards::ResolveValues(const std::string& name, const graph::Program& program,
                                        std::vector<graph::SetCells>& assignments) const {
  const Board& board = boards_.at(name);
  for (const graph::Parameter& parameter : program.parameters) {
    const auto held = board.values.find(parameter.info.name);
    if (held == board.values.end() || parameter.trigger >= 0) continue;
    const absl::StatusOr<graph::SetCells> set = graph::Resolve({held->first, held->second}, program);
    if (!set.ok())
      return {set.status().code(),
              fmt::format("from blackboard {}: {}", Quoted(name), std::string(set.status().message()))};
    assignments.push_back(*set);
  }
  return absl::OkStatus();
}

void Blackboards::SetBindings(CharacterId id, std::vector<std::string> names) {
  for (const std::string& name : BindingsOf(id)) boards_.at(name).characters.erase(id);
  for (const std::string& name : names) boards_.at(name).characters.insert(id);
  if (names.empty()) {
    bindings_.erase(id);
  } else {
    bindings_[id] = std::move(names);
  }
}

absl::StatusOr<std::vector<std::string>> Blackboards::AddToBindings(std::span<const std::string> bindings,
                                                                    const std::string& name) const {
  POSECAST_TRY(Find(name).status());
  std::vector<std::string> names(bindings.begin(), bindings.end());
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  if (names.size() <= kMaxBindings) return names;
  return absl::ResourceExhaustedError(fmt::format("a character can be bound to at most {} blackboards", kMaxBindings));
}

}  // namespace posecast::world_internal
