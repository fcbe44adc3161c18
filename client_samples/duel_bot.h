// The players of duel.cc. Each is a real client on a slow connection, and acts on what it sees.
#pragma once

#include <cmath>
#include <deque>
#include <optional>
#include <string>

#include "posecast/client/stream.h"
#include "posecast/wire/hit.h"

namespace duel {

using namespace posecast;  // NOLINT(google-build-using-namespace): a sample reads better without it.

constexpr const char* kWorld = "duel";
constexpr double kTickSeconds = 1.0 / 30;

// One tick of a player's input, which the player sends to the game server.
struct Intent {
  glm::dvec3 foe{0.0};  // Where the player sees the enemy. The fighter faces that.
  double forward = 0;   // The stick, from -1 to 1, as is `sideways`.
  double sideways = 0;
  bool swings = false;
  bool rolls = false;
  std::optional<Ray> shot;
  Moment seen;  // The moment at which the player's client was showing the enemy.
};

// A simulated player. It alternates between strafing while it shoots, and closing in with its sword. It rolls now
// and then.
class Bot {
 public:
  Bot(const std::string& address, CharacterId me, CharacterId enemy, double round_trip)
      : stream_(Subscribe(address, {.world = kWorld, .playback = {.min_delay_seconds = round_trip / 2}}).value()),
        me_(me),
        enemy_(enemy),
        on_the_way_(static_cast<size_t>(round_trip / 2 / kTickSeconds)) {}

  // Decides this tick's intent and queues it. Returns the earlier intent that reaches the server on this tick.
  Intent Play() {
    on_the_way_.push_back(Decide(stream_.Advance(kTickSeconds)));
    const Intent arrived = on_the_way_.front();
    on_the_way_.pop_front();
    return arrived;
  }

 private:
  // Returns the middle of one of the character's body parts, in world space.
  static glm::dvec3 MiddleOf(const Character& character, const char* joint) {
    return character.transform() *
           glm::dvec4(character.FindJoint(joint).value_or(glm::mat4(1)) * glm::vec4(0, 0.1, 0, 1));
  }

  // Chooses the bot's input from the scene that its client is showing.
  Intent Decide(const Scene& scene) {
    const Character* me = scene.Find(me_);
    const Character* enemy = scene.Find(enemy_);
    if (me == nullptr || enemy == nullptr) return {};
    Intent intent{.foe = enemy->placement().position, .seen = enemy->moment()};
    const double distance = glm::distance(intent.foe, me->placement().position);
    if ((++ticks_ + 150 * me_) % 300 < 150) {
      intent.sideways = distance < 3.5 ? 0 : (ticks_ % 60 < 30 ? 0.7 : -0.7);
      const glm::dvec3 eye = MiddleOf(*me, "head");
      if (ticks_ % 20 == 0) intent.shot = Ray{eye, MiddleOf(*enemy, ticks_ % 40 == 0 ? "head" : "hips") - eye};
    } else {
      // A blade swings over an enemy who is too near, so the bot steps back from one.
      intent.swings = distance > 0.9 && distance < 2.6;
      intent.forward = intent.swings ? 0 : std::copysign(1.0, distance - 2);
    }
    intent.rolls = ticks_ % (distance > 2.6 ? 45 : 110) == 0;
    return intent;
  }

  Stream stream_;
  CharacterId me_;
  CharacterId enemy_;
  std::deque<Intent> on_the_way_;  // The intents that are still crossing the simulated network.
  uint64_t ticks_ = 0;
};

}  // namespace duel
