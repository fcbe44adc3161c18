// A game server for a duel, with lag-compensated shots and melee, and two bots that play it from far away. Each bot is
// a real client, and acts on what it sees. Watch with `viewer ADDRESS duel --hitboxes`.
//
//   duel [ADDRESS [SECONDS]]

#include <array>
#include <chrono>
#include <cstdio>
#include <deque>
#include <iostream>
#include <thread>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "usage.h"

namespace {

using namespace posecast;  // NOLINT(google-build-using-namespace): a sample reads better without it.

constexpr const char* kWorld = "duel";
constexpr double kTickSeconds = 1.0 / 30;
constexpr double kRingRadius = 4;
// How long a beaten fighter stays on the ground.
constexpr int kTicksDown = 90;

// One tick of a player's input, which the player sends to the game server.
struct Intent {
  glm::dvec3 facing{0, 0, 1};
  double forward = 0;  // The speed that the player asks for, in metres a second, as is `sideways`.
  double sideways = 0;
  bool swings = false;
  std::optional<Ray> shot;
  Moment seen;  // The moment at which the player's client was showing the enemy.
};

// A simulated player on a connection with high latency. It alternates between strafing while it shoots, and closing in
// with its sword.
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
  // Returns the middle of the character's head, in world space.
  static glm::dvec3 HeadOf(const Character& character) {
    return character.transform() *
           glm::dvec4(character.FindJoint("head").value_or(glm::mat4(1)) * glm::vec4(0, 0.1, 0, 1));
  }

  // Chooses the bot's input from the scene that its client is showing.
  Intent Decide(const Scene& scene) {
    const Character* me = scene.Find(me_);
    const Character* enemy = scene.Find(enemy_);
    if (me == nullptr || enemy == nullptr) return {};
    const glm::dvec3 apart = enemy->placement().position - me->placement().position;
    Intent intent{.facing = apart, .seen = enemy->moment()};
    if ((++ticks_ + 120 * me_) % 240 < 120) {
      intent.sideways = ticks_ % 120 < 60 ? 1.4 : -1.4;
      if (ticks_ % 20 == 0) intent.shot = Ray{HeadOf(*me), HeadOf(*enemy) - HeadOf(*me)};
    } else {
      intent.swings = glm::length(apart) < 1.6;
      intent.forward = intent.swings ? 0 : 3;
    }
    return intent;
  }

  Stream stream_;
  CharacterId me_;
  CharacterId enemy_;
  std::deque<Intent> on_the_way_;  // The intents that are still crossing the simulated network.
  uint64_t ticks_ = 0;
};

// The game server's state for one player.
struct Fighter {
  Placement placement;
  int health = 100;
  int ticks_down = 0;  // The ticks left until a beaten fighter gets up, or 0 if it is standing.
  bool is_swinging = false;
  std::vector<Command> commands;  // The commands to send with the next tick.
};

// The game server. It steps the world, and is the authority on movement, hits and health.
class Game {
 public:
  explicit Game(const std::string& address) : control_(address) {
    control_.DeleteWorld(kWorld).IgnoreError();
    if (const absl::Status status = control_.CreateWorld(kWorld, {.stepped = true}); !status.ok())
      throw std::runtime_error(status.ToString());
    TickInput input;
    for (uint64_t player = 0; player < fighters_.size(); ++player) {
      fighters_[player].placement.position.x = player == 0 ? -2 : 2;
      input.spawns.push_back({.graph = "mannequin", .placement = fighters_[player].placement, .game_id = player});
    }
    tick_ = control_.Step(kWorld, input).value().report.tick;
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
      if (change.machine == "main") fighters_[change.character - 1].is_swinging = change.to == "swing";
    }

    // Root motion has moved the fighters. Clamp them to the ring before any client or hit query sees their positions.
    std::vector<Correction> corrections;
    for (const Movement& movement : report.movements) {
      Placement& placement = fighters_[movement.game_id].placement;
      placement = movement.placement;
      if (glm::length(placement.position) <= kRingRadius) continue;
      placement.position *= kRingRadius / glm::length(placement.position);
      corrections.push_back({movement.character, {placement}});
    }
    const FinishResult finished = control_.FinishStep(kWorld, corrections).value();
    for (const Strike& strike : finished.strikes) Wound("cut", strike.hit, 35);
  }

  void PrintScore() const {
    std::printf("%d of %d shots hit. Without rewinding, %d would have hit the head.\n", hits_, shots_,
                hits_without_rewind_);
  }

 private:
  // Turns a player's intent into commands, and checks its shot.
  void Act(size_t player, const Intent& intent) {
    Fighter& fighter = fighters_[player];
    std::vector<Command>& commands = fighter.commands;
    if (fighter.ticks_down > 0) {
      if (--fighter.ticks_down == 0) commands.emplace_back(StopRagdoll{0.6});
      return;
    }
    if (!fighter.is_swinging) {
      Placement& placement = fighter.placement;
      placement.rotation = glm::angleAxis(std::atan2(intent.facing.x, intent.facing.z), glm::dvec3(0, 1, 0));
      placement.position += placement.rotation * glm::dvec3(intent.sideways, 0, intent.forward) * kTickSeconds;
      commands.emplace_back(Place{placement});
    }
    commands.insert(commands.end(), {SetParameter{"forward", intent.forward}, SetParameter{"sideways", intent.sideways},
                                     SetParameter{"swing", intent.swings}});
    if (intent.swings) {
      // It is up to the game to limit how far behind a player may claim to be.
      const double lag = std::clamp((static_cast<double>(tick_ + 1) - intent.seen.tick()) * kTickSeconds, 0.0, 0.4);
      commands.emplace_back(
          Wield{.name = "sword", .window = "blade", .from_socket = "hilt", .to_socket = "tip", .lag_seconds = lag});
    }
    if (intent.shot) Shoot(player, *intent.shot, intent.seen);
  }

  // Tests a shot at the moment that the shooter saw. For the score's comparison, it also tests it in the present.
  void Shoot(size_t player, const Ray& ray, const Moment& seen) {
    const std::array queries = {HitQuery{ray, seen, {.ignore = {IdOf(player)}}},
                                HitQuery{ray, SecondsAgo{0}, {.ignore = {IdOf(player)}, .hitbox_groups = {"head"}}}};
    const auto answers = control_.FindHits(kWorld, queries).value();
    ++shots_;
    hits_without_rewind_ += answers[1].ok() && !answers[1]->empty() ? 1 : 0;
    // A moment that is older than the history is refused, and so misses.
    if (!answers[0].ok() || answers[0]->empty()) return;
    ++hits_;
    Wound("shot", answers[0]->front(), answers[0]->front().group == "head" ? 15 : 5);
  }

  // Takes health from the fighter that was hit, and knocks it down as a ragdoll when none is left.
  void Wound(const char* how, const Hit& hit, int damage) {
    Fighter& victim = fighters_[hit.game_id];
    if (victim.ticks_down > 0) return;
    victim.health -= damage;
    std::cout << "Tick " << tick_ << ": player " << hit.game_id << " is " << how << " in the " << hit.hitbox
              << (victim.health > 0 ? "" : ", and goes down") << '\n'
              << std::flush;
    victim.commands.emplace_back(SetParameter{"hit", true});
    if (victim.health > 0) return;
    victim.commands.emplace_back(StartRagdoll{-60.0 * hit.normal, hit.point});
    victim.ticks_down = kTicksDown;
    victim.health = 100;
  }

  ControlClient control_;
  std::array<Fighter, 2> fighters_;
  uint64_t tick_ = 0;
  int shots_ = 0;
  int hits_ = 0;
  int hits_without_rewind_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "duel [ADDRESS [SECONDS]]");
  try {
    const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7420";
    const double seconds = argc > 2 ? std::stod(argv[2]) : 60;
    Game game(address);
    Bot near(address, Game::IdOf(0), Game::IdOf(1), /*round_trip=*/0.1);
    Bot far(address, Game::IdOf(1), Game::IdOf(0), /*round_trip=*/0.25);
    const auto start = std::chrono::steady_clock::now();
    for (int tick = 0; tick * kTickSeconds < seconds; ++tick) {
      std::this_thread::sleep_until(start + std::chrono::duration<double>(tick * kTickSeconds));
      game.Tick({near.Play(), far.Play()});
    }
    game.PrintScore();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
