// The "hero" workload: characters with a full graph, which get new input on every tick as a player's character would.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "posecast/demo/character_assets.h"
#include "posecast/world/world.h"

namespace posecast::test {

// Generates the input for one armed character from a seed. Its floats, its position and its heading change on every
// tick, and a trigger is set once a second.
class HeroInput {
 public:
  HeroInput(const demo::CharacterAssets& assets, uint32_t seed, double tick_rate = 30);

  // Returns the commands for the next tick. Those for the first tick also equip the character's weapon.
  std::vector<Command> Next();
  // Overwrites `commands` with the commands for the next tick, reusing the vector's memory.
  void Next(std::vector<Command>& commands);

 private:
  // A value that moves steadily towards a goal in its range, and picks another goal on reaching it.
  struct DriftingValue {
    std::string name;
    double least;
    double most;
    double value;
    double goal;
  };

  // Returns a uniformly random number from `least` to `most`.
  double Between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }
  // Advances `drifting` by one tick, and returns its new value. It takes two seconds to cross its whole range.
  double Move(DriftingValue& drifting);

  double tick_rate_;
  std::minstd_rand random_;
  std::vector<Command> arming_;        // The commands that only the first tick has.
  std::vector<DriftingValue> floats_;  // One for each float parameter of the graph.
  std::vector<std::string> triggers_;  // The names of the graph's trigger parameters.
  DriftingValue turn_rate_{"", -2, 2};
  DriftingValue speed_{"", 0, 8};
  double heading_ = 0;
  glm::dvec3 position_{0.0};
  uint32_t tick_;  // Starts at the seed, so that heroes set their triggers on different ticks.
};

// A 30 Hz world of heroes, with the input for each. Its methods throw if the world refuses a command.
class HeroCrowd {
 public:
  HeroCrowd(const demo::CharacterAssets& assets, int heroes, Threads threads = AllCores);

  // Generates every hero's commands for the next tick. It is separate from SendCommands, so that a benchmark need not
  // time it.
  void GenerateCommands();
  // Sends the commands from GenerateCommands to the world.
  void SendCommands();
  // Runs the world, with input, for `seconds` of simulated time.
  void Play(int seconds);
  // Runs `ticks` ticks, and returns how much `counter`, such as a count of allocations, rose inside the world's calls,
  // leaving out GenerateCommands.
  int64_t CountDuring(int ticks, const int64_t& counter);

  World world;

 private:
  std::vector<HeroInput> heroes_;
  std::vector<Command> commands_;  // All the heroes' commands, one hero after another.
  std::vector<size_t> counts_;     // How many of those commands each hero has.
};

}  // namespace posecast::test
