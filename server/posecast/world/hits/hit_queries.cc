#include "posecast/world/hits/hit_queries.h"

#include <algorithm>
#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/hits/rewind_view.h"

namespace posecast::world_internal {

absl::StatusOr<std::vector<Hit>> HitQueries::FindHits(const HitQuery& query,
                                                      absl::FunctionRef<bool(size_t hits)> should_continue) const {
  POSECAST_ASSIGN(const RewindView view, RewindView::Create(history_, options_, query.when));
  POSECAST_TRY(CheckFilter(query.filter));
  return std::visit([&](const auto& shape) { return view.Find(shape, query.filter, should_continue); }, query.shape);
}

absl::StatusOr<Location> HitQueries::Locate(const LocateQuery& query) const {
  POSECAST_ASSIGN(const RewindView view, RewindView::Create(history_, options_, query.when));
  return view.Locate(query);
}

absl::Status HitQueries::CheckFilter(const HitFilter& filter) const {
  for (const std::string& group : filter.hitbox_groups) {
    // A character whose files are gone keeps running with a rig that the catalog no longer has.
    const auto has_group = [&](const LiveCharacter& character) {
      return std::ranges::count(character.rig().info.hitboxes, group, &Hitbox::group) > 0;
    };
    if (assets_.catalog()->HasHitboxGroup(group) || std::ranges::any_of(characters_.rows(), has_group)) continue;
    std::set<std::string> groups = assets_.catalog()->HitboxGroups();
    groups.erase("");
    return absl::NotFoundError(NoSuch("hitbox group", group, groups));
  }
  return absl::OkStatus();
}

}  // namespace posecast::world_internal
