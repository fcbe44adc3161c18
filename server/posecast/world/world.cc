// A world's tick, and what can be read of it. world_commands.cc has what game code can tell it, and world_poses.cc
// makes its poses.
#include "posecast/world/world.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/wire/internal/try.h"
#include "posecast/world/chunks.h"

namespace posecast {

Event WorldEvent::ToEvent(uint64_t tick) const {
  return {tick,  character, index,         type->name, type->kind,
          phase, weight,    type->payload, fraction,   graph::SourceOf(*type, slot)};
}

absl::Status CheckTickRate(double tick_rate) {
  if (tick_rate >= 1 && tick_rate <= 1000) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("'tick_rate' must be from 1 to 1000, not {}", tick_rate));
}

World::World(std::shared_ptr<const graph::Catalog> catalog, double tick_rate)
    : catalog_(std::move(catalog)), tick_rate_(tick_rate) {}

void World::Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events) {
  uint32_t count = 0;
  for (const graph::DeliveredEvent& event : workspace.events.delivered()) {
    events.push_back({event, ids_[index], count++});
    if (event.type->body_group.empty() || event.phase == EventPhase::kEnd) continue;
    std::vector<const EventType*>& groups = characters_[index].appearance.body_groups;
    const auto same = std::ranges::find(groups, event.type->body_group, &EventType::body_group);
    (same != groups.end() ? *same : groups.emplace_back()) = event.type;
  }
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
    Collect(index, workspace, events);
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

std::string World::NameOfId(uint64_t id) const {
  const auto known = id_names_.find(id);
  return known != id_names_.end() ? known->second : fmt::format("#{:016x}", id);
}

absl::StatusOr<CharacterState> World::Get(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  CharacterState state =
      characters_[index].instance.Report(ThreadWorkspace(), [this](uint64_t hash) { return NameOfId(hash); });
  state.tick = tick_;
  state.blackboards.assign(blackboards_.Of(id).begin(), blackboards_.Of(id).end());
  return state;
}

absl::StatusOr<Explanation> World::Explain(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  return characters_[index].instance.Explain(ThreadWorkspace(), [this](uint64_t hash) { return NameOfId(hash); });
}

std::optional<size_t> World::PlaceOf(CharacterId id) const {
  const size_t index = IndexOf(id);
  return index < appeared_ && ids_[index] == id ? std::optional(index) : std::nullopt;
}

}  // namespace posecast
