#pragma once

#include <random>
#include <string>
#include <vector>

#include "posecast/demo/cast.h"

namespace posecast::test {

// Seeded input for one armed character. Its floats, its position and its heading change on every tick, and a trigger is
// set once a second.
class Hero {
 public:
  Hero(const demo::Cast& cast, uint32_t seed, double tick_rate = 30);

  // For its first tick, and then each of the others.
  std::vector<Command> Next();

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
  std::mt19937 random_;
  std::vector<Command> arming_;
  std::vector<Stick> floats_;
  std::vector<std::string> triggers_;
  Stick turn_rate_{"", -2, 2};
  Stick speed_{"", 0, 8};
  double heading_ = 0;
  glm::dvec3 position_{0.0};
  uint32_t tick_;
};

}  // namespace posecast::test
