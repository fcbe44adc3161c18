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
  bool is_new;  // Otherwise it goes on from before.
};

// Follows the blade through the swing, in steps so small that nobody can get through it, and appends the first blow on
// each victim.
void Sweep(const History& history, double tick_rate, const Swing& swing, Weapon& weapon, std::vector<Strike>& strikes);

}  // namespace posecast
