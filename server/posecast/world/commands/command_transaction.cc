#include "posecast/world/commands/command_transaction.h"

#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/world/limits.h"

namespace posecast::world_internal {

CommandTransaction::~CommandTransaction() {
  UndoTo(marks_, characters_);
  for (const std::function<void()>& undo : std::views::reverse(undos_)) undo();
}

void CommandTransaction::Commit() {
  marks_.clear();
  undos_.clear();
}

absl::Status CommandTransaction::CheckRoom(size_t index) const {
  if (characters_[index].waiting_command_count() < kMaxWaitingCommands) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("character {} would have more than {} commands waiting for its next tick", characters_.id_at(index),
                  kMaxWaitingCommands));
}

absl::Status CommandTransaction::QueueGraphCommand(size_t index, const Command& command) {
  const CharacterId id = characters_.id_at(index);
  POSECAST_ASSIGN(graph::ResolvedCommand resolved,
                  graph::Resolve(command, characters_[index].next_program(), catalog_));
  if (const auto* set = std::get_if<SetParameter>(&command)) {
    id_names_.Remember(set->value);
    for (const std::string& name : blackboards_.BindingsOf(id)) {
      if (blackboards_[name].values.contains(set->name)) return WriteBlackboard(name, *set);
    }
  }
  POSECAST_TRY(QueueResolved(index, std::move(resolved)));
  if (!std::holds_alternative<ChangeGraph>(command)) return absl::OkStatus();
  // The new graph may have parameters that the old one did not.
  for (const std::string& name : blackboards_.BindingsOf(id)) POSECAST_TRY(QueueBlackboardValues(index, name));
  return absl::OkStatus();
}

void CommandTransaction::QueueWorldCommand(size_t index, Command command) {
  POSECAST_ASSERT(characters_[index].waiting_command_count() < kMaxWaitingCommands);
  std::vector<Command>& waiting = characters_[index].world_commands;
  waiting.push_back(std::move(command));
  undos_.emplace_back([&waiting] { waiting.pop_back(); });
  characters_.MarkForExtraWork(characters_.id_at(index));
}

absl::Status CommandTransaction::QueueResolved(size_t index, graph::ResolvedCommand command) {
  graph::ResolvedCommands& waiting = characters_[index].graph_commands;
  POSECAST_TRY(CheckRoom(index));
  if (marks_.empty() || marks_.back().index != index) marks_.push_back(MarkQueue(characters_, index));
  if (const auto* change = std::get_if<graph::ChangeProgram>(&command)) waiting.next_program = change->program;
  waiting.list.push_back(std::move(command));
  return absl::OkStatus();
}

absl::Status CommandTransaction::CreateBlackboard(const std::string& name) {
  POSECAST_ASSERT(!blackboards_.boards().contains(name));
  POSECAST_TRY(blackboards_.Create(name));
  undos_.emplace_back([this, name] { blackboards_.Delete(name).IgnoreError(); });
  return absl::OkStatus();
}

absl::Status CommandTransaction::WriteBlackboard(const std::string& name, const SetParameter& set) {
  Blackboards::Board& board = blackboards_[name];
  POSECAST_TRY(board.CheckWrite(set));
  id_names_.Remember(set.value);
  if (const auto [held, is_new] = board.values.try_emplace(set.name, set.value); is_new) {
    undos_.emplace_back([&board, added = held] { board.values.erase(added); });
  } else {
    undos_.emplace_back(
        [changed = held, before = std::exchange(held->second, set.value)] { changed->second = before; });
  }

  for (const CharacterId id : board.characters) {
    const size_t index = characters_.IndexOf(id);
    const graph::Program& program = characters_[index].next_program();
    if (program.FindParameter(set.name) == nullptr) continue;
    const absl::StatusOr<graph::SetCells> cells = graph::Resolve(set, program);
    if (!cells.ok())
      return {cells.status().code(), fmt::format("for character {}, {}", id, std::string(cells.status().message()))};
    POSECAST_TRY(QueueResolved(index, *cells));
  }
  return absl::OkStatus();
}

absl::Status CommandTransaction::Bind(size_t index, const std::string& name) {
  const CharacterId id = characters_.id_at(index);
  POSECAST_ASSIGN(std::vector<std::string> names, blackboards_.AddToBindings(blackboards_.BindingsOf(id), name));
  SetBindings(id, std::move(names));
  return QueueBlackboardValues(index, name);
}

absl::Status CommandTransaction::Unbind(size_t index, const std::string& name) {
  POSECAST_TRY(blackboards_.Find(name).status());
  const CharacterId id = characters_.id_at(index);
  const std::span<const std::string> bound = blackboards_.BindingsOf(id);
  std::vector<std::string> names(bound.begin(), bound.end());
  std::erase(names, name);
  SetBindings(id, std::move(names));
  return absl::OkStatus();
}

absl::Status CommandTransaction::QueueBlackboardValues(size_t index, const std::string& name) {
  std::vector<graph::SetCells> assignments;
  POSECAST_TRY(blackboards_.ResolveValues(name, characters_[index].next_program(), assignments));
  for (const graph::SetCells& assignment : assignments) POSECAST_TRY(QueueResolved(index, assignment));
  return absl::OkStatus();
}

void CommandTransaction::SetBindings(CharacterId id, std::vector<std::string> names) {
  const std::span<const std::string> bound = blackboards_.BindingsOf(id);
  undos_.emplace_back(
      [this, id, before = std::vector(bound.begin(), bound.end())] { blackboards_.SetBindings(id, before); });
  blackboards_.SetBindings(id, std::move(names));
}

}  // namespace posecast::world_internal
