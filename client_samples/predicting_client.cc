// A client that runs its own character ahead of the server, and rolls back when the server disagrees. It also plays the
// game server, which gets each input 200 ms late, and sometimes deals a hit that the client cannot predict.
//
//   predicting_client FOLDER [ADDRESS]

#include <deque>
#include <iostream>
#include <map>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/world/world.h"
#include "usage.h"

namespace {

using namespace posecast;  // NOLINT(google-build-using-namespace): a sample reads better without it.

constexpr const char* kWorld = "prediction";
constexpr CharacterId kMe = 1;  // The player's id in both worlds, since it is the first to be spawned.
constexpr uint64_t kTicks = 300;
constexpr size_t kTicksOnTheWay = 6;  // The simulated latency from the client to the server.

// Throws if `status` is an error.
void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// The client's own world, which holds only the player's character. An input's id is the tick on which it runs here.
class Prediction {
 public:
  explicit Prediction(std::shared_ptr<const graph::Catalog> catalog)
      : world_(World::Create(std::move(catalog), {}, {CallersThread}).value()) {
    Require(world_.Spawn({"mannequin"}).status());
    world_.Step();
  }

  // Runs the input at once, and returns it with its id added, to be sent to the server.
  std::vector<Command> Predict(std::vector<Command> input) {
    input.emplace_back(MarkInput{world_.tick() + 1});
    Run(unconfirmed_[world_.tick() + 1] = {input});
    return input;
  }

  // Compares the server's state after an input with the state that was predicted for that input. If they differ, rolls
  // back to the server's state and replays the later inputs.
  void Reconcile(const OwnedState& truth) {
    const auto guess = unconfirmed_.find(truth.input);
    if (guess == unconfirmed_.end()) return;
    if (guess->second.hash != truth.hash) {
      std::cout << "The server disagrees after input " << truth.input << ": running " << world_.tick() - truth.input
                << " ticks again\n";
      Require(world_.Restore(guess->second.after));
      Require(world_.LoadSnapshot(truth.snapshot, kMe));
      for (auto later = std::next(guess); later != unconfirmed_.end(); ++later) Run(later->second);
    }
    world_.Confirm(truth.input);
    unconfirmed_.erase(unconfirmed_.begin(), std::next(guess));
  }

  uint64_t hash() const { return world_.Hash(kMe).value(); }
  int events() const { return events_; }

 private:
  // One input, and the state and hash that we predicted from it.
  struct Guess {
    std::vector<Command> input;
    SavedWorld after;
    uint64_t hash = 0;
  };

  // Runs the guess's input for one tick, and saves the result in it. A tick that runs again delivers only the events
  // that it did not deliver the first time, so a game can play every event that it gets.
  void Run(Guess& guess) {
    Require(world_.Send(kMe, guess.input));
    world_.Step();
    events_ += static_cast<int>(world_.events().size());
    Require(world_.Save(guess.after));
    guess.hash = hash();
  }

  World world_;
  std::map<uint64_t, Guess> unconfirmed_;  // The guesses that the server has not answered yet, by input id.
  int events_ = 0;                         // How many events have been delivered.
};

// Runs the predicting client and its game server together. Returns 0 if their states agree at the end, and 1 if not.
int RunBothSides(const std::string& graphs, const std::string& address) {
  Prediction prediction(GraphFolder::Load(graphs).value()->catalog());

  const ControlClient server(address);
  server.DeleteWorld(kWorld).IgnoreError();
  Require(server.CreateWorld(kWorld, {.stepped = true}));
  Require(server.Step(kWorld, {.spawns = {{"mannequin"}}}).status());
  Require(server.SetView(kWorld, "player", ViewRule{.owned = {kMe}}));
  Stream stream = Subscribe(address, {.world = kWorld, .name = "player"}).value();

  std::deque<std::vector<Command>> on_the_way;
  for (uint64_t tick = 0; tick < kTicks || !on_the_way.empty(); ++tick) {
    if (tick < kTicks)
      on_the_way.push_back(prediction.Predict(
          {SetParameter{"forward", tick % 90 < 60 ? 3.0 : 0.0}, SetParameter{"roll", tick % 70 == 10}}));
    if (tick < kTicksOnTheWay) continue;

    TickInput input{.commands = {{kMe, on_the_way.front()}}};
    on_the_way.pop_front();
    if (tick % 100 == 50) input.commands.push_back({kMe, {SetParameter{"hit", true}}});
    // A game would call Advance for each frame that it draws. Waiting only keeps this sample in step with its server.
    Require(stream.WaitForTick(server.Step(kWorld, input).value().report.tick).status());
    for (const OwnedState& truth : stream.owned()) prediction.Reconcile(truth);
  }

  const bool agrees = prediction.hash() == server.Hash(kWorld, kMe).value().hash;
  std::cout << "After " << kTicks << " inputs and " << prediction.events() << " events, the two "
            << (agrees ? "agree in every bit.\n" : "differ.\n");
  return agrees ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr const char* kUsage = "predicting_client FOLDER [ADDRESS]";
  ExitWithUsageOnFlag(argc, argv, kUsage);
  try {
    if (argc >= 2) return RunBothSides(argv[1], argc > 2 ? argv[2] : "127.0.0.1:7420");
    std::cerr << "usage: " << kUsage << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
