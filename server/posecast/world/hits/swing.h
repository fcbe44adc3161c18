// The geometry of melee: when a weapon swings during a tick, and whom its blade passes through.
#pragma once

#include <span>
#include <vector>

#include "posecast/wire/shot.h"
#include "posecast/wire/tick.h"
#include "posecast/world/history/history.h"

namespace posecast::world_internal {

class ObstacleIndex;

// What a blade is swept through.
struct SwingWorld {
  const History& history;
  const ObstacleIndex& obstacles;
  double tick_rate;
};

// A part of the newest tick during which a weapon's window was open.
struct Swing {
  CharacterId attacker;
  size_t weapon;  // The weapon's index among the attacker's.
  double from;    // When the part starts, as a fraction of the tick.
  double to;      // When the part ends, as a fraction of the tick.
  bool is_new;    // Whether the window opened at `from`. Otherwise the swing continues from the previous tick.
  // Whether to test the swing for hits. False if the attacker or its prop is a ragdoll or is missing, or if the
  // weapon's lag reaches back before the start of the history.
  bool is_swept = true;
  double scale = 1;  // The size of the character that has the blade, by which its radius is multiplied.
};

// All the strikes of one tick, in order of their swings.
struct SwingStrikes {
  std::vector<Strike> strikes;
  std::vector<size_t> swing_indices;  // For each strike, the index of the swing that made it among the tick's swings.
};

// Appends the swings of the attacker's weapons. `edges` are the begins and ends of its windows on this tick, in order.
void FindSwings(CharacterId id, const CharacterData& attacker, std::span<const graph::DeliveredEvent> edges,
                std::vector<Swing>& swings);

// Sweeps the weapon's blade through `swing`, and appends a strike for each victim not yet struck in this swing. The
// blade is sampled at positions close enough together that nobody can slip between them. Each position, and each
// character that is tested, decrements `tests_left`. Returns false if that budget ran out.
bool SweepBlade(const SwingWorld& world, const Swing& swing, Weapon& weapon, size_t& tests_left,
                std::vector<Strike>& strikes);

// Returns the swing as a tool draws it, with the most telling explanation of any of its positions. `strikes` are those
// that it made.
Shot DescribeSwing(const SwingWorld& world, const Swing& swing, const Wield& wield, std::span<const Strike> strikes);

}  // namespace posecast::world_internal
