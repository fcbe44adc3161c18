#include "posecast/world/tick/tick_events.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/graph/instance/queries.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/chunks.h"
#include "posecast/world/tick/event_numbering.h"

namespace posecast::world_internal {

void TickEvents::Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events) {
  LiveCharacter& character = characters_[index];
  uint32_t count = 0;
  for (const graph::DeliveredEvent& event : workspace.events.delivered()) {
    if (event.phase != EventPhase::kPoint && !character.weapons.empty()) character.window_edges.push_back(event);
    if (event.type->is_query_only()) continue;
    events.push_back({event, characters_.id_at(index), count++, character.parent()});
    if (event.type->body_group.empty() || event.phase == EventPhase::kEnd) continue;
    character.appearance.body_groups[event.type->body_group] = event.type->body_group_value;
    characters_.MarkChanged(character);
  }
}

void TickEvents::FinishSpawned() {
  if (spawned_.empty()) return;
  Renumber(spawned_);
  // A character may have been given a parent since its graph started.
  for (WorldEvent& event : spawned_) event.parent = characters_.WithId(event.character).parent();
  // A character that leaves before it has appeared was never there.
  std::erase_if(spawned_, [this](const WorldEvent& event) { return characters_.WithId(event.character).is_leaving; });
}

void TickEvents::PrepareChunks() {
  by_chunk_.resize(std::max(by_chunk_.size(), ChunksFor(characters_.appeared_count())));
}

std::vector<WorldEvent>& TickEvents::StartChunk(size_t chunk) {
  POSECAST_ASSERT(chunk < by_chunk_.size());
  std::vector<WorldEvent>& events = by_chunk_[chunk];
  events.clear();
  events.reserve(std::min(characters_.appeared_count(), kChunkSize));
  return events;
}

void TickEvents::JoinChunks() {
  const auto append = [this](std::span<const WorldEvent> more) {
    delivered_.insert(delivered_.end(), more.begin(), more.end());
  };
  // The events of despawned characters came first, but belong among the others. Spawned characters have the last ids.
  const bool has_despawned = !delivered_.empty();
  for (const std::vector<WorldEvent>& events : std::span(by_chunk_).first(ChunksFor(characters_.appeared_count())))
    append(events);
  if (has_despawned) Renumber(delivered_);
  append(spawned_);
  spawned_.clear();

  if (has_restored_windows()) {
    const std::vector<WorldEvent> own = std::exchange(delivered_, {});
    restored_windows_.TakeCorrections(delivered_);
    append(own);
    Renumber(delivered_);
  }
  POSECAST_ASSERT(std::ranges::is_sorted(delivered_, {}, &WorldEvent::character));
}

void TickEvents::CountWindowsOfRestored(size_t index, int sign) {
  const CharacterId id = characters_.id_at(index);
  graph::VisitWindows(characters_[index].instance,
                      [&](const std::string* slot, const EventType& type, const graph::KeptWindow& window) {
                        if (!type.is_query_only())
                          restored_windows_.Count({{&type, slot, EventPhase::kBegin, window.weight, 0}, id}, sign);
                      });
}

void TickEvents::Clear() {
  for (std::vector<WorldEvent>* events : {&delivered_, &spawned_, &retracted_}) events->clear();
  restored_windows_ = {};
}

}  // namespace posecast::world_internal
