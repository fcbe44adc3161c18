// The `rollback` and `step` benchmarks: saving and restoring a hero, and stepping a world over loopback.
#include <algorithm>
#include <chrono>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/service/server.h"
#include "posecast/world/world_internals.h"

namespace posecast::bench {
namespace {

constexpr uint32_t kPlayers = 100;

}  // namespace

Figures Rollback(const Options& options) {
  constexpr int kRepeats = 100;
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  World world = test::NewWorld(assets.catalog, kTickRate);
  std::vector<test::HeroInput> heroes;
  for (uint32_t i = 0; i < kPlayers; ++i) {
    POSECAST_TRY(world.Spawn({assets.graph}).status());
    heroes.emplace_back(assets, i);
  }
  world.Step();

  // Two saves of each hero, five ticks apart. The restores alternate between them.
  std::array<std::vector<std::optional<SavedCharacter>>, 2> saved;
  absl::Status status;
  const auto save = [&](size_t which) {
    saved[which].resize(kPlayers);
    for (CharacterId id = 1; id <= kPlayers; ++id) status.Update(world.Save(id, saved[which][id - 1]));
  };
  const auto play = [&] {
    save(0);
    for (int tick = 0; tick < 5; ++tick) {
      for (CharacterId id = 1; id <= kPlayers; ++id) status.Update(world.Send(id, heroes[id - 1].Next()));
      world.Step();
    }
  };
  const auto saves = [&] {
    for (int i = 0; i < kRepeats; ++i) save(1);
  };
  const auto restores = [&] {
    for (int i = 0; i < kRepeats; ++i) {
      for (CharacterId id = 1; id <= kPlayers; ++id) {
        if (const std::optional<SavedCharacter>& state = saved[i % 2][id - 1]) status.Update(world.Restore(id, *state));
      }
    }
  };
  const std::vector<double> times = TimeInterleaved({play, saves, restores}, 61);
  POSECAST_TRY(status);
  POSECAST_ASSIGN(const std::string owned, WorldInternals::Of(world).view().SaveForPrediction(1));
  return std::vector<Figure>{
      {"rollback.save_ns", times[1] / (kRepeats * kPlayers), "ns to save a hero"},
      {"rollback.restore_ns", times[2] / (kRepeats * kPlayers), "and to restore one"},
      {"rollback.owned_bytes", static_cast<double>(owned.size()), "bytes of its state in its owner's frames"}};
}

Figures Steps(const Options& options) {
  constexpr size_t kSteps = 5000;
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(assets.catalog, 0));
  const ControlClient control(server->address());
  POSECAST_TRY(control.CreateWorld("match", {.stepped = true}));
  POSECAST_TRY(control.Step("match", {std::vector<NewCharacter>(kPlayers, {assets.graph})}).status());
  std::vector<test::HeroInput> heroes;
  heroes.reserve(kPlayers);
  for (uint32_t i = 0; i < kPlayers; ++i) heroes.emplace_back(assets, i);

  std::vector<double> times(kSteps);  // In microseconds.
  for (double& time : times) {
    TickInput input;
    for (CharacterId id = 1; id <= kPlayers; ++id) input.commands.push_back({id, heroes[id - 1].Next()});
    const auto start = std::chrono::steady_clock::now();
    POSECAST_TRY(control.Step("match", input).status());
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return std::vector<Figure>{
      {"step.median_us", times[kSteps / 2], "us for a step of 100 heroes over loopback, with commands and report"},
      {"step.p99_us", times[kSteps * 99 / 100], "at the 99th percentile"}};
}

}  // namespace posecast::bench
