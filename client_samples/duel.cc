// A game server for a duel, with lag-compensated shots and warped melee, and two bots that play it from far away. It
// needs a server of the folder duel_assets. Watch with `viewer ADDRESS duel --shots`.
//
//   duel [ADDRESS [SECONDS]]

#include <array>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <thread>

#include "duel_bot.h"
#include "posecast/client/control.h"
#include "usage.h"

namespace duel {
namespace {

constexpr double kRingRadius = 5;
// The wall stands across the middle of the ring, along X.
constexpr glm::dvec3 kWallHalfSize(1.6, 0.7, 0.15);
// How long a beaten fighter stays on the ground.
constexpr int kTicksDown = 90;

// Returns a filter by which the wall stops a weapon, and a fighter who is seen in the middle of a roll is not hurt.
HitFilter RulesFor(CharacterId attacker) {
  return {.ignore = {attacker}, .blocked_by_obstacles = true, .skip_windows = {"invulnerable"}};
}

// Returns the nearest place to `position` that is inside the ring, and clear of the wall.
glm::dvec3 Allowed(glm::dvec3 position) {
  constexpr double kFighterRadius = 0.35;
  if (glm::length(position) > kRingRadius) return position * kRingRadius / glm::length(position);
  const glm::dvec3 depth = kWallHalfSize + kFighterRadius - glm::abs(position);
  const int axis = depth.x < depth.z ? 0 : 2;
  position[axis] += std::copysign(std::max(depth[axis], 0.0), position[axis]);
  return position;
}

// The game server's state for one player.
struct Fighter {
  // In its other states, a fighter's move steers it.
  bool is_free() const { return state == "stand" || state == "move"; }
  bool is_down() const { return health <= 0 || state == "get_up"; }

  Placement placement;
  std::string state = "stand";
  int health = 100;
  int ticks_down = 0;             // The ticks left until a beaten fighter gets up.
  std::vector<Command> commands;  // The commands to send with the next tick.
};

// The game server. It steps the world, and is the authority on movement, hits and health.
class Game {
 public:
  explicit Game(const std::string& address) : control_(address) {
    control_.DeleteWorld(kWorld).IgnoreError();
    const Obstacle wall{.name = "wall", .placement = {{0, kWallHalfSize.y, 0}}, .half_extents = kWallHalfSize};
    absl::Status status = control_.CreateWorld(kWorld, {.stepped = true});
    if (status.ok()) status = control_.SetObstacles(kWorld, {&wall, 1});
    TickInput input;
    for (uint64_t player = 0; player < fighters_.size(); ++player) {
      fighters_[player].placement.position.z = player == 0 ? -3 : 3;
      // These clients do not predict, so they show a blade and its victim at the same moment, and need no
      // `lag_seconds`.
      const CharacterId id = IdOf(player);
      fighters_[player].commands.emplace_back(
          Wield{.name = "sword", .window = "blade", .from_socket = "hilt", .to_socket = "tip", .filter = RulesFor(id)});
      input.spawns.push_back({.graph = "duelist", .placement = fighters_[player].placement, .game_id = player});
    }
    if (status.ok()) status = control_.Step(kWorld, input).value().spawns.front().status();
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }

  // Returns the id of a player's character. Ids count from 1, in the order of spawning.
  static CharacterId IdOf(size_t player) { return player + 1; }

  // Runs one tick with both players' intents.
  void Tick(const std::array<Intent, 2>& intents) {
    TickInput input{.hold = true};
    for (size_t player = 0; player < fighters_.size(); ++player) {
      Act(player, intents[player]);
      input.commands.push_back({IdOf(player), std::exchange(fighters_[player].commands, {})});
    }
    const TickReport report = control_.Step(kWorld, input).value().report;
    tick_ = report.tick;
    for (const StateChange& change : report.state_changes) {
      if (change.machine != "main") continue;
      fighters_[change.character - 1].state = change.to;
      if (change.to == "vault" || change.to == "chop" || change.to == "get_up")
        Say(change.character - 1, "plays " + change.to);
    }

    // Root motion has moved the fighters. Correct that before any client or hit query sees their positions.
    std::vector<Correction> corrections;
    for (const Movement& movement : report.movements) {
      Fighter& fighter = fighters_[movement.game_id];
      fighter.placement = movement.placement;
      const glm::dvec3 allowed = Allowed(movement.placement.position);
      if (allowed == movement.placement.position || fighter.state == "vault" || fighter.is_down()) continue;
      fighter.placement.position = allowed;
      corrections.push_back({movement.character, {fighter.placement}});
    }
    const FinishResult finished = control_.FinishStep(kWorld, corrections).value();
    for (const Strike& strike : finished.strikes) Wound("cut", strike.hit, 25);
  }

  void PrintScore() const {
    std::printf("%d of %d shots hit. Without rewinding, %d would have hit the same part.\n", hits_, shots_,
                hits_without_rewind_);
  }

 private:
  // Turns a player's intent into commands, and checks its shot.
  void Act(size_t player, const Intent& intent) {
    Fighter& fighter = fighters_[player];
    std::vector<Command>& commands = fighter.commands;
    if (fighter.health <= 0 && --fighter.ticks_down == 0) {
      commands.emplace_back(StopRagdoll{.duration = 0.3, .align = true});
      fighter.health = 100;
    }
    if (fighter.is_down()) return;
    if (fighter.is_free()) Steer(fighter, intent);
    commands.insert(commands.end(), {SetParameter{"forward", intent.forward}, SetParameter{"sideways", intent.sideways},
                                     SetParameter{"swing", intent.swings}, SetParameter{"roll", intent.rolls}});
    commands.emplace_back(SetParameter{"foe", Target{Target::Space::kWorld, fighters_[1 - player].placement.position}});
    if (intent.shot && fighter.is_free()) Shoot(player, *intent.shot, intent.seen);
  }

  // Turns a fighter to face its enemy. If it is then running at the wall, it vaults straight over that.
  static void Steer(Fighter& fighter, const Intent& intent) {
    const glm::dvec3 at = fighter.placement.position;
    glm::dvec3 facing = intent.foe - at;
    const double way = at.z < 0 ? 1 : -1;
    if (intent.forward > 0 && intent.foe.z * way > 0 && std::abs(at.x) < kWallHalfSize.x && std::abs(at.z) < 1.4) {
      facing = {0, 0, way};
      fighter.commands.insert(
          fighter.commands.end(),
          {SetParameter{"ledge", Target{Target::Space::kWorld, {at.x, 2 * kWallHalfSize.y, 0}}},
           SetParameter{"landing", Target{Target::Space::kWorld, {at.x, 0, 0.9 * way}}}, SetParameter{"vault", true}});
    }
    fighter.commands.emplace_back(Place{{at, glm::angleAxis(std::atan2(facing.x, facing.z), glm::dvec3(0, 1, 0))}});
  }

  // Tests a shot at the moment that the shooter saw. For the score's comparison, it also tests it in the present.
  void Shoot(size_t player, const Ray& ray, const Moment& seen) {
    fighters_[player].commands.emplace_back(SetParameter{"shoot", true});
    const HitQuery query{ray, seen, RulesFor(IdOf(player))};
    const HitQuery in_the_present{ray, SecondsAgo{0}, query.filter};
    const auto answers = control_.ExplainHits(kWorld, std::array{in_the_present, query}).value();
    ++shots_;
    // A moment that is older than the history is refused, and so misses.
    if (!answers[0].ok() || !answers[1].ok()) return;
    if (answers[1]->hits.empty()) return Say(player, "misses: " + answers[1]->explanation.text);
    const Hit& hit = answers[1]->hits.front();
    ++hits_;
    hits_without_rewind_ += !answers[0]->hits.empty() && answers[0]->hits.front().hitbox == hit.hitbox ? 1 : 0;
    Wound("shot", hit, hit.group == "head" ? 10 : 5);
  }

  // Takes health from the fighter that was hit, and knocks it down as a ragdoll when none is left.
  void Wound(const std::string& how, const Hit& hit, int damage) {
    Fighter& victim = fighters_[hit.game_id];
    if (victim.is_down()) return;
    victim.health -= damage;
    Say(hit.game_id, "is " + how + " in the " + hit.hitbox + (victim.health > 0 ? "" : ", and goes down"));
    victim.commands.emplace_back(SetParameter{"hit", true});
    if (victim.health > 0) return;
    victim.commands.emplace_back(StartRagdoll{-100.0 * hit.normal, hit.point});
    victim.ticks_down = kTicksDown;
  }

  void Say(size_t player, const std::string& text) const {
    std::cout << "Tick " << tick_ << ": player " << player << ' ' << text << '\n' << std::flush;
  }

  ControlClient control_;
  std::array<Fighter, 2> fighters_;
  uint64_t tick_ = 0;
  int shots_ = 0;
  int hits_ = 0;
  int hits_without_rewind_ = 0;
};

}  // namespace
}  // namespace duel

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "duel [ADDRESS [SECONDS]]");
  try {
    const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7420";
    const double seconds = argc > 2 ? std::stod(argv[2]) : 60;
    duel::Game game(address);
    duel::Bot near(address, duel::Game::IdOf(0), duel::Game::IdOf(1), /*round_trip=*/0.1);
    duel::Bot far(address, duel::Game::IdOf(1), duel::Game::IdOf(0), /*round_trip=*/0.25);
    const auto start = std::chrono::steady_clock::now();
    for (int tick = 0; tick * duel::kTickSeconds < seconds; ++tick) {
      std::this_thread::sleep_until(start + std::chrono::duration<double>(tick * duel::kTickSeconds));
      game.Tick({near.Play(), far.Play()});
    }
    game.PrintScore();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
