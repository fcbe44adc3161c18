#pragma once

#include <vector>

#include "posecast/wire/tick.h"
#include "posecast/world/history.h"

namespace posecast {

// A part of the newest tick in which a weapon's window was open, in fractions of it.
struct Swing {
  CharacterId attacker;
  size_t weapon;  // Which of its own.
  double from;
  double to;
  bool is_new;           // Otherwise it goes on from before.
  bool is_swept = true;  // Not if the attacker is limp, or the history does not reach back to its victims.
};

// Appends the swings of the attacker's weapons. `edges` are the begins and ends of its windows on this tick, in order.
void FindSwings(CharacterId id, const SavedCharacter& attacker, std::span<const graph::DeliveredEvent> edges,
                std::vector<Swing>& swings);

// Follows the blade through the swing, in steps so small that nobody can get through it, and appends the first blow on
// each victim. Each step, and each character that it tests, takes one from `tests_left`. Returns false if they ran out.
bool Sweep(const History& history, double tick_rate, const Swing& swing, Weapon& weapon, size_t& tests_left,
           std::vector<Strike>& strikes);

}  // namespace posecast
