#include "posecast/world/world_view.h"

#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/id_names.h"
#include "posecast/world/history/poser.h"
#include "posecast/world/rollback/snapshots.h"
#include "posecast/world/tick/tick_events.h"
#include "posecast/world/tick/tick_reporter.h"

namespace posecast {

Recipe WorldView::RecipeOf(CharacterId id, std::vector<Operation>& storage) const {
  return parts_.poser.RecipeOf(id, storage);
}

absl::StatusOr<std::string> WorldView::SaveForPrediction(CharacterId id) const {
  return parts_.snapshots.Save(id, graph::FieldKeys::kIndices);
}

void WorldView::Pose(std::span<const CharacterId> ids, World::PoseVisitor visit) const {
  parts_.poser.Pose(ids, visit);
}

std::span<const WorldEvent> WorldView::events() const { return parts_.events.delivered(); }

void WorldView::VisitFollowers(absl::FunctionRef<void(CharacterId follower, CharacterId parent)> visit) const {
  for (const CharacterId id : parts_.characters.needs_extra_work()) {
    const std::optional<size_t> index = FindIndex(id);
    if (index && parts_.characters[*index].follow) visit(id, parts_.characters[*index].parent());
  }
}

std::string WorldView::NameOfId(uint64_t hash) const { return parts_.id_names.NameOf(hash); }

uint64_t WorldView::HashAsOf(graph::HashScheme scheme) const {
  return parts_.characters.Hash(parts_.clock.tick(), scheme);
}

bool WorldView::is_settled() const { return !parts_.clock.is_mid_tick() && !parts_.events.has_restored_windows(); }

bool WorldView::has_waiting_commands() const { return parts_.clock.has_waiting_calls(); }

uint64_t WorldView::epoch() const { return parts_.clock.epoch(); }

std::span<const Strike> WorldView::strikes() const { return parts_.reporter.strikes(); }

std::span<const Strike> WorldView::retracted_strikes() const { return parts_.reporter.retracted_strikes(); }

const graph::Catalog& WorldView::catalog() const { return *parts_.assets.catalog(); }

const std::shared_ptr<const void>& WorldView::assets_lease() const { return parts_.assets.pins().lease(); }

}  // namespace posecast
