// The logic of the demo's game: where its characters start, what they do, and which way they turn.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posecast/demo/character_assets.h"
#include "posecast/demo/random_input.h"

namespace posecast::demo {

// Makes up the commands for a crowd whose characters wander, each around its own place on a grid. Root motion moves
// them, and the crowd only turns them, by an angle that grows with the distance that they have gone.
class Crowd {
 public:
  // `fall_chance` is the chance that a character is knocked down, every 2 s. The assets must have their graph.
  Crowd(const CharacterAssets& assets, int count, double fall_chance);

  // Returns the characters to spawn, with game ids that count from 1. Steer() takes an index into this list.
  std::vector<NewCharacter> Spawns() const;
  // Returns the next commands for one character, which is at `placement` when `now` seconds have passed. Call it about
  // once a tick. If it is called less often, the character turns in larger steps.
  std::vector<Command> Steer(size_t index, const Placement& placement, double now);

 private:
  // A float parameter on its way from one value to another.
  struct Slide {
    double from = 0;
    double to = 0;
    std::optional<double> sent;  // The value that the character was last sent.
  };

  // What the crowd remembers of one character. Points are (x, z), and times are in seconds.
  struct Wanderer {
    glm::dvec2 home;
    glm::dvec2 position;
    double heading = 0;       // The radians that it is turned about +Y.
    double bend = 0;          // How sharply it turns, from -1 for the tightest right turn to 1 for the tightest left.
    double wanted_bend = 0;   // The bend that it takes while it is near its home.
    double next_round = 0;    // When it next decides what to do.
    double moved_at = -1e9;   // When it was last seen to have moved.
    double slides_start = 0;  // When its float parameters were last given new goals.
    int rounds_down = 0;      // How many more rounds it stays a ragdoll.
    std::map<std::string, Slide> slides;
  };

  // Decides what a character does for the next round. One that `is_returning` home goes on as it is, unless it falls.
  void Decide(Wanderer& wanderer, bool is_returning, double now, std::vector<Command>& commands);
  // Gives the character's float parameters new goals. One that is not in `goals` goes as near to 0 as it may.
  void SetGoals(Wanderer& wanderer, const std::map<std::string, double>& goals, double now) const;
  // Returns the radians by which a character turns after it has moved by `step`.
  double Turn(Wanderer& wanderer, const glm::dvec2& step) const;
  bool IsFarFromHome(const Wanderer& wanderer) const;

  std::string graph_;
  std::string strafe_;
  std::vector<ParameterInfo> parameters_;
  RandomInput random_;
  double fall_chance_;
  double mass_ = 0;            // The mass of a character's ragdoll in kilograms, or 0 if it has none.
  double turning_radius_ = 0;  // The radius of the tightest turn, in metres.
  std::vector<Wanderer> wanderers_;
};

}  // namespace posecast::demo
