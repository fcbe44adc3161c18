#pragma once

#include <random>
#include <string>
#include <vector>

#include "posecast/demo/cast.h"
#include "posecast/world/world.h"

namespace posecast::test {

// Seeded input for one armed character. Its floats, its position and its heading change on every tick, and a trigger is
// set once a second.
class Hero {
 public:
  Hero(const demo::Cast& cast, uint32_t seed, double tick_rate = 30);

  // For its first tick, and then each of the others.
  std::vector<Command> Next();
  void Next(std::vector<Command>& commands);  // Replaces them.

 private:
  // A number that makes for a goal, and picks another on reaching it.
  struct Stick {
    std::string name;
    double least;
    double most;
    double value;
    double goal;
  };

  double Between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }
  double Move(Stick& stick);

  double tick_rate_;
  std::minstd_rand random_;
  std::vector<Command> arming_;
  std::vector<Stick> floats_;
  std::vector<std::string> triggers_;
  Stick turn_rate_{"", -2, 2};
  Stick speed_{"", 0, 8};
  double heading_ = 0;
  glm::dvec3 position_{0.0};
  uint32_t tick_;
};

// A world of heroes at 30 Hz. These throw if they are refused.
class Troupe {
 public:
  Troupe(const demo::Cast& cast, int heroes, Threads threads = AllCores);

  // Makes the commands for a tick, and then gives them to the world.
  void Think();
  void Send();
  void Play(int seconds);
  // By how much `counter` rises in the world's calls.
  int64_t CountDuring(int ticks, const int64_t& counter);

  World world;

 private:
  std::vector<Hero> heroes_;
  std::vector<Command> commands_;  // Everyone's, one after another.
  std::vector<size_t> counts_;
};

}  // namespace posecast::test
