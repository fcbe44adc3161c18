// Prints what happened in a replay, a line for each event, query and strike: `posecast replay --list`.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "posecast/wire/shot.h"
#include "posecast/wire/tick.h"

namespace posecast::cli {

// Writes the lines of one replay to standard output.
class ReplayListing {
 public:
  // Takes a query or a swing, which the next PrintTick prints.
  void Add(const Shot& shot) { shots_.push_back(shot); }
  // Prints the tick's events and strikes, and the queries that were made just before and after it. A swing that
  // strikes nobody gets one line as it ends, with the most telling explanation of all its ticks.
  void PrintTick(const TickReport& report);
  // Prints what is left when the replay has ended.
  void Finish() { PrintTick({}); }

 private:
  // Prints and forgets the swings that did not go on in `tick`.
  void PrintEndedSwings(uint64_t tick);

  std::vector<Shot> shots_;
  std::map<std::pair<CharacterId, std::string>, Shot> swings_;  // The swings under way, by attacker and weapon.
};

}  // namespace posecast::cli
