// A world's weapons: validating them, and sweeping their blades for hits while their windows are open.
#pragma once

#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "posecast/graph/runtime/state.h"
#include "posecast/wire/command.h"
#include "posecast/world/hits/swing.h"

namespace posecast::world_internal {

class CharacterTable;
class HitQueries;
class RollbackEventFilter;
class TickReporter;
class WorldAssets;
class WorldClock;

// Returns an error unless the weapon names a window, and its radius and lag are in range.
absl::Status CheckWeaponValues(const Wield& wield, const WorldOptions& options);

// Finds each tick's swings in its first half, and sweeps them in its second, once the history has the tick. It runs on
// the world's thread, and each `index` is the wielder's row of the CharacterTable.
class Weapons {
 public:
  Weapons(const WorldOptions& options, const WorldClock& clock, const WorldAssets& assets, CharacterTable& characters,
          const History& history, const ObstacleIndex& obstacles, const HitQueries& hits, RollbackEventFilter& filter,
          TickReporter& reporter)
      : options_(options),
        clock_(clock),
        assets_(assets),
        characters_(characters),
        history_(history),
        obstacles_(obstacles),
        hits_(hits),
        filter_(filter),
        reporter_(reporter) {}

  // Returns an error unless the character could wield the weapon, once its waiting commands have applied.
  absl::Status CheckWield(size_t index, const Wield& wield) const;

  // Finds this tick's swings from the windows that have just opened and closed, and reports weapons that cannot strike.
  void PrepareSwings();
  // Sweeps this tick's swings, and returns their strikes, which are valid until the next call. In a replay that has
  // `logged` strikes, it uses them instead of sweeping.
  const SwingStrikes& SweepSwings(const std::optional<SwingStrikes>& logged);

  // Marks later calls as replayed from a log or a journal. `scheme` tells which release wrote it, since earlier
  // releases had different rules for weapons. An empty `scheme` marks calls as live again.
  void set_replayed_scheme(std::optional<graph::HashScheme> scheme) { replayed_scheme_ = scheme; }

 private:
  // Checks that both of the blade's sockets exist: on the weapon's prop if it has one, and otherwise on the wielder.
  absl::Status CheckSockets(size_t index, const Wield& wield) const;
  // Checks that the hitbox groups of the weapon's filter exist, and that some graph has the weapon's window.
  absl::Status CheckNames(size_t index, const Wield& wield) const;
  // Does the work of PrepareSwings() for one character.
  void PrepareSwingsOf(size_t index);
  // Marks the swing as not swept, and reports a failure, if the weapon's lag reaches back before the start of the
  // history.
  void SkipIfBeforeHistory(const Wield& wield, Swing& swing);

  const WorldOptions& options_;
  const WorldClock& clock_;
  const WorldAssets& assets_;
  CharacterTable& characters_;
  const History& history_;
  const ObstacleIndex& obstacles_;
  const HitQueries& hits_;
  RollbackEventFilter& filter_;
  TickReporter& reporter_;
  std::optional<graph::HashScheme> replayed_scheme_;
  std::vector<Swing> swings_;  // This tick's swings, in order of attacker and then of weapon.
  SwingStrikes strikes_;
};

}  // namespace posecast::world_internal
