#pragma once

#include <filesystem>
#include <random>
#include <vector>

#include "posecast/demo/cast.h"
#include "posecast/world/world.h"

namespace posecast::bench {

inline constexpr double kTickRate = 30;

// A walk and a run blended, under a looping upper-body layer. Each character has its own phase and weights.
absl::StatusOr<World> MakeCrowd(const std::filesystem::path& rig, int characters);

// A character for each of the rig's clips, playing it in a loop.
absl::StatusOr<World> MakeGallery(const std::filesystem::path& rig);

// The graph in that file, or without one the mannequin's.
absl::StatusOr<demo::Cast> LoadHero(const std::filesystem::path& graph);

// Seeded input for one armed character. Its floats, its position and its heading change on every tick, and a trigger is
// set once a second.
class Hero {
 public:
  Hero(const demo::Cast& cast, uint32_t seed);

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

}  // namespace posecast::bench
