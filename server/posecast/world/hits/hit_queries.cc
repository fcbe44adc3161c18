#include "posecast/world/hits/hit_queries.h"

#include <algorithm>
#include <set>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/assets/world_assets.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/hits/explanations.h"
#include "posecast/world/hits/shot_list.h"
#include "posecast/world/log/world_log.h"

namespace posecast::world_internal {

absl::StatusOr<std::vector<Hit>> HitQueries::FindHits(const HitQuery& query, ShouldContinue should_continue,
                                                      HitExplanation* explanation) const {
  POSECAST_ASSIGN(const RewindView view, RewindView::Create(uses_.history, uses_.options, query.when));
  POSECAST_TRY(CheckFilter(query.filter));
  const Probe probe{view, uses_.obstacles, query.filter, query.shape};
  POSECAST_ASSIGN(std::vector<Hit> hits, probe.Find(should_continue));
  uses_.log.AddQuery([&](v1::LogEntry& entry) {
    wire::Write(query, *entry.mutable_query()->mutable_query());
    wire::WriteAll(hits, *entry.mutable_query()->mutable_hits());
  });
  const bool is_listed = uses_.shots.is_wanted();
  if (explanation == nullptr && !is_listed) return hits;

  const HitExplanation found = ExplainProbe(probe, hits, should_continue);
  if (is_listed)
    uses_.shots.Add({.query = query, .hits = hits, .explanation = found, .hitboxes = HitboxesFor(found, view)});
  if (explanation != nullptr) *explanation = found;
  return hits;
}

void HitQueries::ListLogged(const HitQuery& query, std::vector<Hit> hits) const {
  if (!uses_.shots.is_wanted()) return;
  Shot shot{.query = query, .hits = std::move(hits)};
  const absl::StatusOr<RewindView> view = RewindView::Create(uses_.history, uses_.options, query.when);
  absl::Status status = view.status();
  if (view.ok()) {
    const Probe probe{*view, uses_.obstacles, query.filter, query.shape};
    // A log is untrusted, so this search is only for the checks that it makes of the shape.
    status = probe.Find([](size_t /*hits*/) { return false; }).status();
    if (status.ok()) shot.explanation = ExplainProbe(probe, shot.hits, NeverStop);
    shot.hitboxes = HitboxesFor(shot.explanation, *view);
  }
  if (!status.ok()) shot.explanation.text = "it cannot be explained: " + std::string(status.message());
  uses_.shots.Add(std::move(shot));
}

absl::StatusOr<Location> HitQueries::Locate(const LocateQuery& query) const {
  POSECAST_ASSIGN(const RewindView view, RewindView::Create(uses_.history, uses_.options, query.when));
  return view.Locate(query);
}

// A character whose files are gone keeps running with a rig and a graph that the catalog no longer has.
absl::Status HitQueries::CheckFilter(const HitFilter& filter) const {
  const graph::Catalog& catalog = *uses_.assets.catalog();
  for (const std::string& group : filter.hitbox_groups) {
    const auto has_group = [&](const LiveCharacter& character) {
      return std::ranges::count(character.rig().info.hitboxes, group, &Hitbox::group) > 0;
    };
    if (catalog.HasHitboxGroup(group) || std::ranges::any_of(uses_.characters.rows(), has_group)) continue;
    std::set<std::string> groups = catalog.HitboxGroups();
    groups.erase("");
    return absl::NotFoundError(NoSuch("hitbox group", group, groups));
  }
  for (const std::string& window : filter.skip_windows) {
    const auto has_window = [&](const LiveCharacter& character) {
      return character.instance.program().windows.contains(window);
    };
    if (catalog.HasWindow(window) || std::ranges::any_of(uses_.characters.rows(), has_window)) continue;
    return absl::NotFoundError(NoSuch("window", window, catalog.Windows()));
  }
  return absl::OkStatus();
}

}  // namespace posecast::world_internal
