// A game server: it makes a world, spawns mannequins, and steers them with one batch of commands a tick.
//
//   game_server [ADDRESS [SECONDS]]

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "posecast/client/control.h"
#include "usage.h"

namespace {

constexpr const char* kWorld = "arena";
constexpr int kTickRate = 30;

// Prints the error, and returns the exit code for a failure.
int Fail(const absl::Status& status) {
  std::cerr << status << '\n';
  return 1;
}

// Returns a character's commands for one tick. It runs round a circle at a changing speed, and rolls every four
// seconds. The mannequin's gaits play in place, so the game itself moves the character.
std::vector<posecast::Command> Steer(int tick) {
  constexpr double kRadius = 5;
  const double seconds = static_cast<double>(tick) / kTickRate;
  const double speed = 2.5 + 2 * std::cos(seconds / 2);
  const double angle = (2.5 * seconds + 4 * std::sin(seconds / 2)) / kRadius;
  const posecast::Placement placement{kRadius * glm::dvec3(-std::cos(angle), 0, std::sin(angle)),
                                      glm::angleAxis(angle, glm::dvec3(0, 1, 0))};

  std::vector<posecast::Command> commands = {posecast::Place{placement}, posecast::SetParameter{"forward", speed}};
  if (tick % (4 * kTickRate) == 0) commands.emplace_back(posecast::SetParameter{"roll", true});
  return commands;
}

}  // namespace

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "game_server [ADDRESS [SECONDS]]");
  const posecast::ControlClient control(argc > 1 ? argv[1] : "127.0.0.1:7420");
  const double seconds = argc > 2 ? std::strtod(argv[2], nullptr) : 60;

  // A run that was interrupted leaves its world behind.
  control.DeleteWorld(kWorld).IgnoreError();
  if (const absl::Status created = control.CreateWorld(kWorld, {.tick_rate = kTickRate}); !created.ok())
    return Fail(created);

  std::vector<posecast::CharacterCommands> batch;
  while (batch.size() < 3) {
    const auto id = control.Spawn(kWorld, {.graph = "mannequin"});
    if (!id.ok()) return Fail(id.status());
    batch.push_back({*id});
  }
  std::cout << "Driving " << batch.size() << " characters in world '" << kWorld << "'\n" << std::flush;

  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < seconds * kTickRate; ++tick) {
    for (size_t i = 0; i < batch.size(); ++i) batch[i].commands = Steer(tick + static_cast<int>(i) * kTickRate);
    const auto results = control.Send(kWorld, batch);
    if (!results.ok()) return Fail(results.status());
    // Each character has its own result, so an error for one does not affect the others.
    for (const absl::Status& result : *results) {
      if (!result.ok()) std::cerr << result << '\n';
    }
    std::this_thread::sleep_until(start + std::chrono::duration<double>((tick + 1.0) / kTickRate));
  }

  const absl::Status deleted = control.DeleteWorld(kWorld);
  return deleted.ok() ? 0 : Fail(deleted);
}
