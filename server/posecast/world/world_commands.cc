// What game code can tell a world. Each call is checked at once, and waits for the tick.
#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/messages.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/chunks.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

constexpr size_t kMaxIdNames = 65'536;

template <typename... Kinds>
bool IsOneOf(const Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

bool IsChore(const Command& command) {
  return IsOneOf<KeepFullDetail, ApplyRootMotion, SetGroups, MarkInput, Follow, Wield, Unwield, StartRagdoll,
                 StopRagdoll>(command);
}

// What a character takes from a blackboard that it meets. A trigger is for those who were there when it was written.
absl::Status TakeValues(const std::string& name, const Blackboards::Board& board, const graph::Program& program,
                        std::vector<graph::SetCells>& sets) {
  for (const graph::Parameter& parameter : program.parameters) {
    const auto held = board.values.find(parameter.info.name);
    if (held == board.values.end() || parameter.trigger >= 0) continue;
    const absl::StatusOr<graph::SetCells> set = graph::Resolve({held->first, held->second}, program);
    if (!set.ok())
      return {set.status().code(),
              fmt::format("from blackboard {}: {}", Quoted(name), std::string(set.status().message()))};
    sets.push_back(*set);
  }
  return absl::OkStatus();
}

}  // namespace

// One call's commands. Through blackboards they can reach many characters, and unless it is committed it takes back
// all that it did.
class World::Dispatch {
 public:
  explicit Dispatch(World& world) : world_(world), boards_(world.blackboards_) {}
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;

  ~Dispatch() {
    world_.TakeBack(marks_);
    for (const std::function<void()>& undo : std::views::reverse(undos_)) undo();
  }

  void Commit() {
    marks_.clear();
    undos_.clear();
  }

  absl::Status Send(size_t index, const Command& command) {
    const CharacterId id = world_.ids_[index];
    if (IsChore(command)) return QueueChore(index, command);
    if (const auto* bind = std::get_if<Bind>(&command)) return BindTo(index, bind->blackboard);
    if (const auto* unbind = std::get_if<Unbind>(&command)) return Free(id, unbind->blackboard);

    POSECAST_ASSIGN(graph::ResolvedCommand order, graph::Resolve(command, world_.NextProgram(index), *world_.catalog_));
    if (const auto* set = std::get_if<SetParameter>(&command)) {
      world_.RememberName(set->value);
      for (const std::string& name : boards_.Of(id)) {
        if (boards_[name].values.contains(set->name)) return Write(name, *set);
      }
    }
    POSECAST_TRY(Queue(index, std::move(order)));
    if (!std::holds_alternative<ChangeGraph>(command)) return absl::OkStatus();
    for (const std::string& name : boards_.Of(id)) POSECAST_TRY(Meet(index, name));
    return absl::OkStatus();
  }

  absl::Status Create(const std::string& name) {
    POSECAST_TRY(boards_.Create(name));
    undos_.emplace_back([this, name] { boards_.Delete(name).IgnoreError(); });
    return absl::OkStatus();
  }

  absl::Status Write(const std::string& name, const SetParameter& set) {
    Blackboards::Board& board = boards_[name];
    POSECAST_TRY(board.Check(set));
    world_.RememberName(set.value);
    if (const auto [held, is_new] = board.values.try_emplace(set.name, set.value); is_new) {
      undos_.emplace_back([&board, added = held] { board.values.erase(added); });
    } else {
      undos_.emplace_back(
          [changed = held, before = std::exchange(held->second, set.value)] { changed->second = before; });
    }

    for (const CharacterId id : board.characters) {
      const size_t index = world_.IndexOf(id);
      const graph::Program& program = world_.NextProgram(index);
      if (program.FindParameter(set.name) == nullptr) continue;
      const absl::StatusOr<graph::SetCells> cells = graph::Resolve(set, program);
      if (!cells.ok())
        return {cells.status().code(), fmt::format("for character {}, {}", id, std::string(cells.status().message()))};
      POSECAST_TRY(Queue(index, *cells));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status CheckRoom(size_t index) const {
    const Character& character = world_.characters_[index];
    if (character.orders.size() + character.chores.size() < kMaxWaitingCommands) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        fmt::format("character {} would have more than {} commands waiting for its next tick", world_.ids_[index],
                    kMaxWaitingCommands));
  }

  absl::Status QueueChore(size_t index, const Command& command) {
    POSECAST_TRY(CheckRoom(index));
    POSECAST_ASSIGN(Command chore, world_.CheckChore(index, command));
    std::vector<Command>& chores = world_.characters_[index].chores;
    chores.push_back(std::move(chore));
    undos_.emplace_back([&chores] { chores.pop_back(); });
    world_.involved_.insert(world_.ids_[index]);
    if (const auto* follow = std::get_if<Follow>(&command); follow != nullptr && follow->parent != 0)
      world_.ties_.insert({follow->parent, world_.ids_[index]});
    return absl::OkStatus();
  }

  absl::Status Queue(size_t index, graph::ResolvedCommand order) {
    graph::ResolvedCommands& orders = world_.characters_[index].orders;
    POSECAST_TRY(CheckRoom(index));
    if (marks_.empty() || marks_.back().character != index) marks_.push_back(world_.MarkOrders(index));
    if (const auto* change = std::get_if<graph::ChangeProgram>(&order)) orders.next_program = change->program;
    orders.list.push_back(std::move(order));
    return absl::OkStatus();
  }

  absl::Status Meet(size_t index, const std::string& name) {
    std::vector<graph::SetCells> sets;
    POSECAST_TRY(TakeValues(name, boards_[name], world_.NextProgram(index), sets));
    for (const graph::SetCells& set : sets) POSECAST_TRY(Queue(index, set));
    return absl::OkStatus();
  }

  void Rebind(CharacterId id, std::vector<std::string> names) {
    const std::span<const std::string> bound = boards_.Of(id);
    undos_.emplace_back(
        [this, id, before = std::vector(bound.begin(), bound.end())] { boards_.SetBindings(id, before); });
    boards_.SetBindings(id, std::move(names));
  }

  absl::Status BindTo(size_t index, const std::string& name) {
    const CharacterId id = world_.ids_[index];
    POSECAST_ASSIGN(std::vector<std::string> names, boards_.With(boards_.Of(id), name));
    Rebind(id, std::move(names));
    return Meet(index, name);
  }

  absl::Status Free(CharacterId id, const std::string& name) {
    POSECAST_TRY(boards_.Find(name).status());
    std::vector<std::string> names(boards_.Of(id).begin(), boards_.Of(id).end());
    std::erase(names, name);
    Rebind(id, std::move(names));
    return absl::OkStatus();
  }

  World& world_;
  Blackboards& boards_;
  absl::InlinedVector<OrdersMark, 1> marks_;
  std::vector<std::function<void()>> undos_;
};

World::OrdersMark World::MarkOrders(size_t index) const {
  return {index, characters_[index].orders.list.size(), characters_[index].orders.next_program};
}

void World::TakeBack(std::span<const OrdersMark> marks) {
  for (const OrdersMark& mark : std::views::reverse(marks)) {
    characters_[mark.character].orders.list.resize(mark.orders);
    characters_[mark.character].orders.next_program = mark.next_program;
  }
}

absl::StatusOr<CharacterId> World::Spawn(const NewCharacter& character) {
  if (ids_.size() >= kMaxCharacters) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} characters", kMaxCharacters));
  }
  if (!character.rig.empty() && !(character.graph.empty() && character.variation.empty())) {
    return absl::InvalidArgumentError("a character has either a graph, which names its rig, or only a rig");
  }
  POSECAST_ASSIGN(const graph::Program* program, character.rig.empty()
                                                     ? catalog_->Find(character.graph, character.variation)
                                                     : catalog_->FindPlayer(character.rig));
  POSECAST_ASSIGN(const Placement placement, graph::Resolve(character.placement));
  std::vector<graph::SetCells> parameters;
  for (const SetParameter& parameter : character.parameters) {
    POSECAST_ASSIGN(parameters.emplace_back(), graph::Resolve(parameter, *program));
  }
  std::vector<std::string> bindings;
  for (const std::string& name : character.blackboards) {
    POSECAST_ASSIGN(bindings, blackboards_.With(bindings, name));
    POSECAST_TRY(TakeValues(name, blackboards_[name], *program, parameters));
  }

  for (const SetParameter& parameter : character.parameters) RememberName(parameter.value);
  blackboards_.SetBindings(next_id_, std::move(bindings));
  ids_.push_back(next_id_);
  // Doubling would leave each as much again to spare.
  if (characters_.size() == characters_.capacity())
    characters_.reserve(characters_.size() + characters_.size() / 4 + 8);
  characters_.push_back({{graph::Instance(*program, placement, character.seed.value_or(next_id_), parameters),
                          {character.game_id, 0, character.groups, character.applies_root_motion ? 1u : 0u}}});
  characters_.back().instance.Start(ThreadWorkspace());
  Collect(ids_.size() - 1, ThreadWorkspace(), spawn_events_);
  Accept([&](v1::LogEntry& entry) { wire::Write(character, *entry.mutable_spawn()); });
  return next_id_++;
}

absl::Status World::Despawn(CharacterId id) {
  POSECAST_ASSIGN(const size_t index, Find(id));
  characters_[index].leaving = has_leavers_ = true;
  blackboards_.SetBindings(id, {});
  scheduled_.RemoveAllOf(id);
  Accept([&](v1::LogEntry& entry) { entry.set_despawn(id); });
  return absl::OkStatus();
}

absl::Status World::Send(CharacterId id, std::span<const Command> commands, uint64_t tick) {
  POSECAST_ASSIGN(const size_t index, Find(id));
  if (tick != 0 && tick <= tick_)
    return absl::OutOfRangeError(fmt::format("tick {} has passed; the next is {}", tick, tick_ + 1));
  const auto entry = [&] { return CharacterCommands{id, {commands.begin(), commands.end()}, tick}; };
  if (tick <= tick_ + 1) {
    POSECAST_TRY(SendNow(index, commands));
    unlogged_renewal_.clear();
  } else if (scheduled_.HasRoomFor(commands.size()) && commands.size() <= kMaxWaitingCommands) {
    scheduled_.Add(entry());
  } else {
    return absl::ResourceExhaustedError(
        fmt::format("a world has at most {} scheduled entries, of up to {} commands each and {} in all",
                    Schedule::kMaxEntries, kMaxWaitingCommands, Schedule::kMaxCommands));
  }
  Accept([&](v1::LogEntry& logged) { wire::Write(entry(), *logged.mutable_send()); });
  return absl::OkStatus();
}

absl::Status World::Reload(std::shared_ptr<const graph::Catalog> catalog) {
  if (&catalog->archive() != &catalog_->archive())
    return absl::InvalidArgumentError("a world can reload only another edition of its own catalog");
  if (std::exchange(catalog_, std::move(catalog))->edition() == catalog_->edition()) return absl::OkStatus();
  TakeBackRenewal();
  may_be_outdated_ = true;
  prepared_ = nullptr;
  Log([&](v1::LogEntry& entry) { entry.set_reload(catalog_->edition()); });
  return absl::OkStatus();
}

// This is put off until a command or the tick, so that the world can still be saved until then.
void World::RenewCharacters() {
  may_be_outdated_ = false;
  pins_.Use(catalog_);
  if (!catalog_->archive().has_versions()) return;
  std::map<const graph::Program*, const graph::Program*> versions;
  const auto version_of = [&](const graph::Program& program) {
    const graph::Program*& version = versions[&program];
    return version != nullptr ? version : version = catalog_->VersionOf(program);
  };
  for (size_t index = 0; index < characters_.size(); ++index) {
    std::vector<graph::ResolvedCommand>& orders = characters_[index].orders.list;
    if (!characters_[index].instance.IsOutdated(version_of) && std::ranges::none_of(orders, graph::DependsOnState))
      continue;
    const graph::Program& old = NextProgram(index);
    const graph::Program* program = version_of(old);
    unlogged_renewal_.push_back(MarkOrders(index));
    orders.emplace_back(graph::ChangeProgram{program, 0, catalog_});
    characters_[index].orders.next_program = program;
    if (program == &old) continue;
    // A parameter may be new. One whose type no longer fits keeps its default.
    std::vector<graph::SetCells> sets;
    for (const std::string& name : blackboards_.Of(ids_[index]))
      TakeValues(name, blackboards_[name], *program, sets).IgnoreError();
    orders.insert(orders.end(), sets.begin(), sets.end());
  }
}

// A log has no refused calls, so its replay renews the characters later. Call this before anything that would make a
// later renewal differ.
void World::TakeBackRenewal() {
  if (unlogged_renewal_.empty()) return;
  TakeBack(unlogged_renewal_);
  unlogged_renewal_.clear();
  trials_.clear();
  may_be_outdated_ = true;
}

absl::Status World::SendNow(size_t index, std::span<const Command> commands) {
  if (may_be_outdated_) RenewCharacters();
  Character& character = characters_[index];
  const size_t waiting = character.orders.list.size();
  // Callers mostly go through their characters in order.
  if (index + 12 < characters_.size()) {
    PrefetchLines<1>(&characters_[index + 12].instance);
    PrefetchLines<3>(&characters_[index + 12].orders);
    PrefetchLines<1>(characters_[index + 4].orders.input.assignments.data());
  }
  if (waiting == 0 && character.orders.size() + character.chores.size() + commands.size() <= kMaxWaitingCommands &&
      blackboards_.Of(ids_[index]).empty() && character.orders.input.Take(commands, character.instance.program())) {
    return absl::OkStatus();
  }

  Dispatch dispatch(*this);
  for (const Command& command : commands) POSECAST_TRY(dispatch.Send(index, command));
  // Nothing changes the state before the tick, so a trial now tells exactly what will happen then.
  if (std::ranges::any_of(std::span(character.orders.list).subspan(waiting), graph::DependsOnState))
    POSECAST_TRY(TryOrders(index, waiting));
  dispatch.Commit();
  return absl::OkStatus();
}

absl::Status World::TryOrders(size_t index, size_t accepted) {
  constexpr size_t kShortList = 16;
  const Character& character = characters_[index];
  if (accepted <= kShortList)
    return graph::CommandTrial::CheckOnce(character.instance, character.orders, 1 / tick_rate(), ThreadWorkspace());
  return trials_[ids_[index]].Check(character.instance, character.orders, accepted, 1 / tick_rate());
}

absl::Status World::WriteBlackboard(const std::string& name, std::span<const SetParameter> values) {
  if (may_be_outdated_) RenewCharacters();
  Dispatch dispatch(*this);
  if (!blackboards_.Find(name).ok()) POSECAST_TRY(dispatch.Create(name));
  for (const SetParameter& value : values) POSECAST_TRY(dispatch.Write(name, value));
  dispatch.Commit();
  unlogged_renewal_.clear();
  Accept([&](v1::LogEntry& entry) {
    entry.mutable_write_blackboard()->set_name(name);
    wire::Write(values, *entry.mutable_write_blackboard()->mutable_values());
  });
  return absl::OkStatus();
}

absl::Status World::DeleteBlackboard(const std::string& name) {
  POSECAST_TRY(blackboards_.Delete(name));
  TakeBackRenewal();
  Accept([&](v1::LogEntry& entry) { entry.set_delete_blackboard(name); });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<SetParameter>> World::GetBlackboard(const std::string& name) const {
  POSECAST_ASSIGN(const Blackboards::Board* board, blackboards_.Find(name));
  std::vector<SetParameter> values;
  values.reserve(board->values.size());
  for (const auto& [key, value] : board->values) values.push_back({key, value});
  return values;
}

void World::RememberName(const Value& value) {
  const auto* name = std::get_if<std::string>(&value);
  if (name != nullptr && id_names_.size() < kMaxIdNames) id_names_.try_emplace(posecast::Hash(*name), *name);
}

}  // namespace posecast
