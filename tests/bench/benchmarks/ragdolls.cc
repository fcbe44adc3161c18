// The `ragdolls` benchmark: the time of a tick while 100 ragdolls fall, land and go to sleep.
#include <algorithm>
#include <random>

#include "bench/bench.h"
#include "bench/workloads.h"
#include "harness/worlds.h"
#include "posecast/base/status_macros.h"
#include "posecast/ragdoll/physics.h"

namespace posecast::bench {

namespace {

// The times of the ticks in one fall.
struct Fall {
  double median_ms;  // The median tick while the ragdolls fall and land.
  double worst_ms;
  double seconds;    // The world's time until the last ragdoll sleeps.
  double asleep_ms;  // A tick after that.
};

// Knocks heroes in mid-action off a 2 m ledge, all on one tick, and times the ticks until they sleep.
absl::StatusOr<Fall> Drop(const demo::CharacterAssets& assets, const Threads& threads) {
  constexpr uint32_t kRagdolls = 100;
  constexpr int kMostTicks = 20 * static_cast<int>(kTickRate);

  World world = test::NewWorld(assets.catalog, {.tick_rate = kTickRate, .ground = -2}, {threads, MakePhysics()});
  std::vector<test::HeroInput> heroes;
  for (uint32_t i = 0; i < kRagdolls; ++i) {
    POSECAST_TRY(world.Spawn({assets.graph}).status());
    heroes.emplace_back(assets, i);
  }
  for (int tick = 0; tick < 45; ++tick) {
    for (CharacterId id = 1; id <= kRagdolls; ++id) POSECAST_TRY(world.Send(id, heroes[id - 1].Next()));
    world.Step();
  }
  std::mt19937 random(1);
  std::uniform_real_distribution push(-100.0, 100.0);
  for (CharacterId id = 1; id <= kRagdolls; ++id)
    POSECAST_TRY(world.Send(id, {{StartRagdoll{{push(random), 0, push(random)}}}}));

  const auto time_tick = [&] { return TimeOf([&] { world.Step(); }) / 1e6; };
  const auto is_asleep = [&](CharacterId id) { return world.GetCharacter(id).value().is_asleep; };
  std::vector<double> times;
  while (std::ssize(times) < kMostTicks && !std::ranges::all_of(world.characters(), is_asleep))
    times.push_back(time_tick());
  std::vector<double> falling(times.begin(), times.begin() + std::min<ptrdiff_t>(std::ssize(times), 45));
  return Fall{Median(std::move(falling)), std::ranges::max(times), static_cast<double>(times.size()) / kTickRate,
              time_tick()};
}

}  // namespace

Figures Ragdolls(const Options& options) {
  POSECAST_ASSIGN(const demo::CharacterAssets assets, LoadHero(options.graph));
  POSECAST_ASSIGN(const Fall one, Drop(assets, CallersThread));
  POSECAST_ASSIGN(const Fall all, Drop(assets, AllCores));
  return std::vector<Figure>{{"ragdolls.median_ms", one.median_ms,
                              "ms for a tick of 100 ragdolls as they fall and land, of the 33 that it has"},
                             {"ragdolls.worst_ms", one.worst_ms, "at worst"},
                             {"ragdolls.all_cores_median_ms", all.median_ms, "on all cores"},
                             {"ragdolls.all_cores_worst_ms", all.worst_ms, "at worst"},
                             {"ragdolls.rest_seconds", one.seconds, "s until the last one sleeps"},
                             {"ragdolls.asleep_ms", one.asleep_ms, "ms for a tick after that"}};
}

}  // namespace posecast::bench
