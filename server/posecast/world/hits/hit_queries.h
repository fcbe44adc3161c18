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
class ObstacleIndex;
class ShotList;
class WorldAssets;
class WorldLog;

// Validates hit queries, and answers them by rewinding the history (see RewindView). It runs on the world's thread.
class HitQueries {
 public:
  struct Dependencies {
    const WorldOptions& options;
    const WorldAssets& assets;
    const CharacterTable& characters;
    const History& history;
    const ObstacleIndex& obstacles;
    ShotList& shots;
    WorldLog& log;
  };

  // A search calls this before it tests each character, with the number of hits so far. If it returns false, the search
  // ends and its results are incomplete.
  using ShouldContinue = absl::FunctionRef<bool(size_t hits)>;
  static bool NeverStop(size_t /*hits*/) { return true; }

  explicit HitQueries(const Dependencies& uses) : uses_(uses) {}

  // These implement World's functions of the same names. FindHits also fills in `explanation`, unless that is null.
  absl::StatusOr<std::vector<Hit>> FindHits(const HitQuery& query, ShouldContinue should_continue = NeverStop,
                                            HitExplanation* explanation = nullptr) const;
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;

  // Adds a query from a log to the list of shots, with the hits that it had then.
  void ListLogged(const HitQuery& query, std::vector<Hit> hits) const;
  ShotList& shots() const { return uses_.shots; }

  // Returns NOT_FOUND if the filter names a hitbox group that no rig has, or a window that no graph has.
  absl::Status CheckFilter(const HitFilter& filter) const;

 private:
  const Dependencies uses_;
};

}  // namespace posecast::world_internal
