// The queries that look into a world's history: what a ray or an overlap hits, and where a character was.
#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/wire/command.h"
#include "posecast/wire/hit.h"

namespace posecast::world_internal {

class CharacterTable;
class History;
class WorldAssets;

// Validates hit queries, and answers them by rewinding the history (see RewindView). It runs on the world's thread.
class HitQueries {
 public:
  HitQueries(const WorldOptions& options, const WorldAssets& assets, const CharacterTable& characters,
             const History& history)
      : options_(options), assets_(assets), characters_(characters), history_(history) {}

  // These implement World's functions of the same names.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query) const {
    return FindHits(query, [](size_t /*hits*/) { return true; });
  }
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;

  // Like FindHits above, but calls `should_continue` before it tests each character, with the number of hits so far. If
  // `should_continue` returns false, the search ends and the hits are incomplete.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query,
                                            absl::FunctionRef<bool(size_t hits)> should_continue) const;

  // Returns NOT_FOUND if the filter names a hitbox group that no rig has.
  absl::Status CheckFilter(const HitFilter& filter) const;

 private:
  const WorldOptions& options_;
  const WorldAssets& assets_;
  const CharacterTable& characters_;
  const History& history_;
};

}  // namespace posecast::world_internal
