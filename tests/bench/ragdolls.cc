#include <algorithm>
#include <chrono>
#include <random>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::bench {

namespace {

struct Fall {
  double median_ms;  // While they fall and land.
  double worst_ms;
  double seconds;  // Until the last one sleeps.
  double asleep_ms;
};

// Heroes in mid-action, all knocked off a 2 m ledge on one tick.
absl::StatusOr<Fall> Drop(const demo::Cast& cast, const Threads& threads) {
  constexpr uint32_t kDolls = 100;
  constexpr int kMostTicks = 20 * static_cast<int>(kTickRate);

  World world = test::NewWorld(cast.catalog, {.tick_rate = kTickRate, .ground = -2}, {threads, MakePhysics()});
  std::vector<Hero> heroes;
  for (uint32_t i = 0; i < kDolls; ++i) {
    POSECAST_TRY(world.Spawn({cast.graph}).status());
    heroes.emplace_back(cast, i);
  }
  for (int tick = 0; tick < 45; ++tick) {
    for (CharacterId id = 1; id <= kDolls; ++id) POSECAST_TRY(world.Send(id, heroes[id - 1].Next()));
    world.Step();
  }
  std::mt19937 random(1);
  std::uniform_real_distribution push(-100.0, 100.0);
  for (CharacterId id = 1; id <= kDolls; ++id)
    POSECAST_TRY(world.Send(id, {{StartRagdoll{{push(random), 0, push(random)}}}}));

  const auto time_tick = [&] {
    const auto start = std::chrono::steady_clock::now();
    world.Step();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  const auto is_asleep = [&](CharacterId id) { return world.GetCharacter(id).value().is_asleep; };
  std::vector<double> times;
  while (std::ssize(times) < kMostTicks && !std::ranges::all_of(world.characters(), is_asleep))
    times.push_back(time_tick());
  std::vector<double> falling(times.begin(), times.begin() + std::min<ptrdiff_t>(std::ssize(times), 45));
  std::ranges::sort(falling);
  return Fall{falling[falling.size() / 2], std::ranges::max(times), static_cast<double>(times.size()) / kTickRate,
              time_tick()};
}

}  // namespace

Figures Ragdolls(const Options& options) {
  POSECAST_ASSIGN(const demo::Cast cast, LoadHero(options.graph));
  POSECAST_ASSIGN(const Fall one, Drop(cast, CallersThread));
  POSECAST_ASSIGN(const Fall all, Drop(cast, AllCores));
  return std::vector<Figure>{{"ragdolls.median_ms", one.median_ms,
                              "ms for a tick of 100 ragdolls as they fall and land, of the 33 that it has"},
                             {"ragdolls.worst_ms", one.worst_ms, "at worst"},
                             {"ragdolls.all_cores_median_ms", all.median_ms, "on all cores"},
                             {"ragdolls.all_cores_worst_ms", all.worst_ms, "at worst"},
                             {"ragdolls.rest_seconds", one.seconds, "s until the last one sleeps"},
                             {"ragdolls.asleep_ms", one.asleep_ms, "ms for a tick after that"}};
}

}  // namespace posecast::bench
