// The world that the benchmarks of streams watch: heroes on a real server, which is stepped in real time.
#pragma once

#include <chrono>
#include <map>
#include <thread>

#include <fmt/core.h>

#include "bench/workloads.h"
#include "harness/worlds.h"
#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"

namespace posecast::bench {

inline constexpr uint32_t kHeroes = 100;
// Measuring starts at this tick, by when the server's history of events is full and its memory is steady.
inline constexpr uint64_t kFirstTick = 1000;
inline constexpr double kPictureSeconds = 1.0 / 60;

// Counts the seconds since kFirstTick. The ticks are stepped on time, so this is the server's clock too.
class Stopwatch {
 public:
  double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void SleepUntil(double time) const { std::this_thread::sleep_until(start_ + std::chrono::duration<double>(time)); }
  static double TimeOf(double tick) { return (tick - kFirstTick) / kTickRate; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

// A running hash of each character's events in order, which compares them in memory that does not grow.
struct EventDigest {
  void Add(const Event& event) {
    if (event.tick <= kFirstTick || event.is_view_change) return;
    ++count;
    uint64_t& hash = hashes[event.character];
    hash = Hash(fmt::format("{} {} {} {} {} {} {}", hash, event.tick, event.index, event.name, NameOf(event.phase),
                            event.weight, event.payload));
  }
  bool operator==(const EventDigest&) const = default;

  uint64_t count = 0;
  std::map<CharacterId, uint64_t> hashes;
};

// Steps the server's world, and a twin of it in this process, which tells what events the clients should get.
class TwinnedWorld {
 public:
  TwinnedWorld(const demo::CharacterAssets& assets, const std::string& address)
      : assets_(assets), control_(address), twin_(test::NewWorld(assets.catalog, kTickRate)) {}

  absl::Status Start() {
    POSECAST_TRY(control_.CreateWorld("match", {.tick_rate = kTickRate, .stepped = true}));
    for (uint32_t i = 0; i < kHeroes; ++i) {
      POSECAST_TRY(control_.Spawn("match", {assets_.graph}).status());
      POSECAST_TRY(twin_.Spawn({assets_.graph}).status());
      heroes_.emplace_back(assets_, i);
    }
    return absl::OkStatus();
  }

  absl::Status Step() {
    std::vector<CharacterCommands> batch;
    for (const CharacterId id : twin_.characters()) {
      batch.push_back({id, heroes_[id - 1].Next()});
      POSECAST_TRY(twin_.Send(id, batch.back().commands));
    }
    POSECAST_TRY(control_.Send("match", batch).status());
    POSECAST_TRY(control_.Step("match").status());
    twin_.Step();
    for (const WorldEvent& event : twin_.events()) events_.Add(event.ToEvent(twin_.tick()));
    return absl::OkStatus();
  }

  uint64_t tick() const { return twin_.tick(); }
  const EventDigest& events() const { return events_; }

 private:
  const demo::CharacterAssets& assets_;
  ControlClient control_;
  World twin_;
  std::vector<test::HeroInput> heroes_;
  EventDigest events_;
};

}  // namespace posecast::bench
