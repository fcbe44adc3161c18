// A world's calls and its tick. world_poses.cc makes its poses.
#include "posecast/world/world.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/wire/internal/try.h"
#include "posecast/world/chunks.h"

namespace posecast {
namespace {

constexpr size_t kMaxIdNames = 65'536;

void Collect(CharacterId id, const graph::Workspace& workspace, std::vector<WorldEvent>& events) {
  uint32_t index = 0;
  for (const auto& [type, phase, weight] : workspace.events.delivered())
    events.push_back({id, type, index++, weight, phase});
}

}  // namespace

absl::Status CheckTickRate(double tick_rate) {
  if (tick_rate >= 1 && tick_rate <= 1000) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("'tick_rate' must be from 1 to 1000, not {}", tick_rate));
}

World::World(std::shared_ptr<const graph::Catalog> catalog, double tick_rate)
    : catalog_(std::move(catalog)), tick_rate_(tick_rate) {}

absl::StatusOr<CharacterId> World::Spawn(const NewCharacter& character) {
  if (ids_.size() >= kMaxCharacters) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} characters", kMaxCharacters));
  }
  POSECAST_ASSIGN(const graph::Program* program, catalog_->Find(character.graph, character.variation));
  POSECAST_ASSIGN(const Placement placement, graph::Resolve(character.placement));
  std::vector<graph::SetCells> parameters;
  for (const SetParameter& parameter : character.parameters) {
    POSECAST_ASSIGN(parameters.emplace_back(), graph::Resolve(parameter, *program));
  }
  for (const SetParameter& parameter : character.parameters) RememberName(parameter.value);

  ids_.push_back(next_id_);
  characters_.push_back({graph::Instance(*program, placement, parameters)});
  characters_.back().instance.Start(ThreadWorkspace());
  Collect(next_id_, ThreadWorkspace(), spawn_events_);
  return next_id_++;
}

absl::Status World::Despawn(CharacterId id) {
  POSECAST_ASSIGN(const size_t index, Find(id));
  characters_[index].leaving = has_leavers_ = true;
  return absl::OkStatus();
}

absl::Status World::Send(CharacterId id, std::span<const Command> commands) {
  POSECAST_ASSIGN(const size_t index, Find(id));
  Character& character = characters_[index];
  std::vector<graph::Order>& orders = character.orders;
  const size_t waiting = orders.size();
  if (waiting + commands.size() > kMaxWaitingCommands) {
    return absl::ResourceExhaustedError(fmt::format(
        "character {} would have more than {} commands waiting for its next tick", id, kMaxWaitingCommands));
  }

  const auto queue = [&]() -> absl::Status {
    for (const Command& command : commands) {
      POSECAST_ASSIGN(orders.emplace_back(), graph::Resolve(command, character.instance.program(), *catalog_));
    }
    // Nothing changes the state before the tick, so a trial now tells exactly what will happen then.
    const bool needs_trial = std::ranges::any_of(std::span(orders).subspan(waiting), graph::DependsOnState);
    return needs_trial ? character.instance.Check(orders, ThreadWorkspace()) : absl::OkStatus();
  };
  if (absl::Status status = queue(); !status.ok()) {
    orders.resize(waiting);
    return status;
  }
  for (const Command& command : commands) {
    if (const auto* set = std::get_if<SetParameter>(&command)) RememberName(set->value);
  }
  return absl::OkStatus();
}

void World::Advance() {
  ++tick_;
  const size_t chunks = ChunksFor(appeared_);
  if (chunk_events_.size() < chunks) chunk_events_.resize(chunks);
  ForEachChunk(chunks, [this](size_t chunk) { AdvanceChunk(chunk); });

  events_.clear();
  for (const std::vector<WorldEvent>& events : std::span(chunk_events_).first(chunks)) {
    events_.insert(events_.end(), events.begin(), events.end());
  }
  // One that leaves before it has appeared was never there.
  for (const WorldEvent& event : spawn_events_) {
    if (!characters_[IndexOf(event.character)].leaving) events_.push_back(event);
  }
  spawn_events_.clear();
  if (std::exchange(has_leavers_, false)) RemoveLeavers();
  appeared_ = ids_.size();
}

void World::AdvanceChunk(size_t chunk) {
  graph::Workspace& workspace = ThreadWorkspace();
  std::vector<WorldEvent>& events = chunk_events_[chunk];
  events.clear();
  const double seconds = 1 / tick_rate_;
  for (size_t index = chunk * kChunkSize; index < std::min(appeared_, (chunk + 1) * kChunkSize); ++index) {
    if (index + 2 < appeared_) characters_[index + 2].instance.Prefetch();
    Character& character = characters_[index];
    if (character.leaving) {
      character.instance.Stop(workspace);
    } else {
      character.instance.Advance(character.orders, seconds, workspace);
      character.orders.clear();
    }
    Collect(ids_[index], workspace, events);
  }
}

void World::RemoveLeavers() {
  size_t kept = 0;
  for (size_t index = 0; index < ids_.size(); ++index) {
    if (!characters_[index].leaving) ids_[kept++] = ids_[index];
  }
  ids_.resize(kept);
  std::erase_if(characters_, [](const Character& character) { return character.leaving; });
}

size_t World::IndexOf(CharacterId id) const { return std::ranges::lower_bound(ids_, id) - ids_.begin(); }

absl::StatusOr<size_t> World::Find(CharacterId id) const {
  const size_t index = IndexOf(id);
  if (index < ids_.size() && ids_[index] == id && !characters_[index].leaving) return index;
  return absl::NotFoundError(HasIssued(id) ? fmt::format("character {} has left", id)
                                           : fmt::format("there is no character {}", id));
}

void World::RememberName(const Value& value) {
  const auto* name = std::get_if<std::string>(&value);
  if (name != nullptr && id_names_.size() < kMaxIdNames) id_names_.try_emplace(Hash(*name), *name);
}

absl::StatusOr<CharacterState> World::Get(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  const graph::Instance& character = characters_[index].instance;
  const graph::Program& program = character.program();
  CharacterState state{tick_, program.name, character.placement(), character.rate()};
  for (const graph::Parameter& parameter : program.parameters) {
    const auto name_of_id = [&](uint64_t hash) {
      if (hash == 0) return std::string();
      if (hash == Hash(parameter.default_id)) return parameter.default_id;
      const auto known = id_names_.find(hash);
      return known != id_names_.end() ? known->second : fmt::format("#{:016x}", hash);
    };
    state.parameters.push_back({parameter.info.name, graph::FromCells(parameter.info.type, character.cells(parameter),
                                                                      program.rig->skeleton(), name_of_id)});
  }
  VisitStates(id, [&](std::string_view prefix, std::string_view machine, std::string_view active) {
    state.states.push_back({std::string(prefix) + std::string(machine), std::string(active)});
  });
  return state;
}

void World::VisitStates(CharacterId id, graph::Instance::StateVisitor visit) const {
  instance(id).VisitStates(ThreadWorkspace(), visit);
}

}  // namespace posecast
