// A world's weapons: checking what they name, and sweeping them while their windows are open.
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
// the world's thread, and each `index` is a wielder's in the table.
class Weapons {
 public:
  Weapons(const WorldOptions& options, const WorldClock& clock, const WorldAssets& assets, CharacterTable& characters,
          const History& history, const HitQueries& hits, RollbackEventFilter& filter, TickReporter& reporter)
      : options_(options),
        clock_(clock),
        assets_(assets),
        characters_(characters),
        history_(history),
        hits_(hits),
        filter_(filter),
        reporter_(reporter) {}

  // Returns an error unless the character could wield the weapon, once its waiting commands have applied.
  absl::Status CheckWield(size_t index, const Wield& wield) const;

  // Finds this tick's swings from the windows that have just opened and closed, and reports weapons that cannot strike.
  void PrepareSwings();
  // Sweeps this tick's swings, and returns their strikes, which are valid until the next call. If a log gives the
  // strikes, it takes those instead of sweeping.
  const SwingStrikes& SweepSwings(const std::optional<SwingStrikes>& logged);

  // Says that the calls from now on come from a log or a journal of that hash scheme, whose release may have had other
  // rules for weapons. Without a scheme, calls are live again.
  void set_replayed_scheme(std::optional<graph::HashScheme> scheme) { replayed_scheme_ = scheme; }

 private:
  // Checks that the wielder, or else the weapon's prop, has both sockets.
  absl::Status CheckSockets(size_t index, const Wield& wield) const;
  // Checks that the hitbox groups of the weapon's filter exist, and that some graph has the weapon's window.
  absl::Status CheckNames(size_t index, const Wield& wield) const;
  void PrepareSwingsOf(size_t index);
  // Marks the swing as not swept, and reports that, if its victims are further back than the history goes.
  void SkipIfBeforeHistory(const Wield& wield, Swing& swing);

  const WorldOptions& options_;
  const WorldClock& clock_;
  const WorldAssets& assets_;
  CharacterTable& characters_;
  const History& history_;
  const HitQueries& hits_;
  RollbackEventFilter& filter_;
  TickReporter& reporter_;
  std::optional<graph::HashScheme> replayed_scheme_;
  std::vector<Swing> swings_;  // This tick's swings, in order of attacker and then of weapon.
  SwingStrikes strikes_;
};

}  // namespace posecast::world_internal
