// A client whose own character responds at once, and the game server that it plays with. Each input takes 150 ms to
// reach the game server, which also deals a hit that the client cannot predict. docs/prediction.md explains the calls.
//
//   predicting_client [ADDRESS]

#include <chrono>
#include <deque>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/prediction/prediction.h"
#include "usage.h"

namespace {

using namespace posecast;  // NOLINT(google-build-using-namespace): a sample reads better without it.

constexpr const char* kWorld = "prediction";
constexpr double kLatencySeconds = 0.15;
constexpr int kFramesASecond = 60;
constexpr int kHitFrame = 150;
constexpr int kQuietFrame = 270;  // By this frame, the client has heard what became of every input.

// Throws if `status` is an error.
void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

double Now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// What a client sends to its game server, over the game's own netcode.
struct Input {
  uint64_t tick = 0;  // The tick on which the client has run the commands.
  std::vector<Command> commands;
};

// The game server's side. It owns the world, and has the last word on what happens in it.
class GameServer {
 public:
  explicit GameServer(const std::string& address) : control_(address) {
    control_.DeleteWorld(kWorld).IgnoreError();  // A run that was interrupted leaves its world behind.
    Require(control_.CreateWorld(kWorld));
    character_ = control_.Spawn(kWorld, {"mannequin"}).value();
    // A subscriber predicts the characters that it owns.
    Require(control_.SetView(kWorld, "player", ViewRule{.owned = {character_}}));
  }
  ~GameServer() { control_.DeleteWorld(kWorld).IgnoreError(); }

  CharacterId character() const { return character_; }

  // Runs an input on the tick that the client ran it on. A real game first checks that the player may do these things.
  void Apply(Input input) const {
    std::cout << "Server: gets the input for tick " << input.tick << '\n';
    input.commands.emplace_back(MarkInput{input.tick});
    const CharacterCommands entry{character_, std::move(input.commands), input.tick};
    Require(control_.Send(kWorld, {&entry, 1}).value().front());
  }

  void Hit() const {
    std::cout << "Server: deals a hit\n";
    Require(control_.Send(kWorld, character_, {SetParameter{"hit", true}}));
  }

 private:
  ControlClient control_;
  CharacterId character_ = 0;
};

// Returns what the player does on a frame. A game would read its gamepad here.
std::vector<Command> ReadGamepad(int frame) {
  if (frame == 0) return {SetParameter{"roll", true}};
  if (frame == 90) return {SetParameter{"forward", 3.0}};
  if (frame == 210) return {SetParameter{"forward", 0.0}};
  return {};
}

// Stands in for a renderer. It prints the character's main state whenever that differs from `shown`.
void Draw(const Character& character, std::string& shown) {
  const std::string& state = character.facts().states.front().state;
  if (std::exchange(shown, state) != state) std::cout << "Client: shows the state '" << state << "'\n";
}

// Runs the client and its game server together. Returns 0 if the prediction ends up right, and 1 if not.
int RunBothSides(const std::string& address) {
  const GameServer server(address);
  const CharacterId me = server.character();

  Stream stream = Subscribe(address, {.world = kWorld, .name = "player"}).value();
  // The stream is on loopback here, so inputs are slower than it by the whole of their latency.
  Prediction prediction(stream.player(), {.extra_latency_seconds = kLatencySeconds});
  stream.handlers().OnEvent("ouch", [](const Event& /*event*/) { std::cout << "Client: ouch!\n"; });

  std::deque<std::pair<double, Input>> network;   // The inputs that are on their way, and when each arrives.
  std::map<uint64_t, uint64_t> predicted_hashes;  // By tick. Only this sample's last check needs them.
  std::string shown;
  double advanced_at = Now();
  for (int frame = 0;;) {
    std::this_thread::sleep_for(std::chrono::duration<double>(1.0 / kFramesASecond));
    const double now = Now();

    // The client draws its scene as any client does. Its own character is in it, ahead of the others.
    const Scene& scene = stream.Advance(now - std::exchange(advanced_at, now));
    Require(stream.status());
    const PredictionStatus status = prediction.status(me);
    if (!absl::IsNotFound(status.error)) Require(status.error);
    if (!status.is_active) continue;  // The game starts once the character's graph has been downloaded.
    Draw(*scene.Find(me), shown);

    // It runs each input at once, and sends it to the game server with the tick that it ran on.
    if (const std::vector<Command> commands = ReadGamepad(frame); !commands.empty()) {
      const uint64_t tick = prediction.Send(me, commands).value();
      std::cout << "Client: runs an input for tick " << tick << '\n';
      network.emplace_back(now + kLatencySeconds, Input{tick, commands});
    }

    for (; !network.empty() && network.front().first <= now; network.pop_front()) server.Apply(network.front().second);
    if (frame == kHitFrame) server.Hit();

    // The sample ends when the server reaches a tick that was predicted after all of that.
    if (++frame < kQuietFrame) continue;
    predicted_hashes.emplace(status.tick, status.hash);
    const OwnedState& truth = stream.owned().front();
    if (!predicted_hashes.contains(truth.tick)) continue;
    const bool agrees = predicted_hashes[truth.tick] == truth.hash;
    std::cout << "Corrections: " << status.corrections << ". On tick " << truth.tick << ", the client and the server "
              << (agrees ? "agree in every bit.\n" : "differ.\n");
    return agrees ? 0 : 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "predicting_client [ADDRESS]");
  try {
    return RunBothSides(argc > 1 ? argv[1] : "127.0.0.1:7420");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
