#pragma once

#include <deque>
#include <memory>
#include <ranges>
#include <vector>

#include "posecast/world/world.h"

namespace posecast {

// A world's recent events. Subscribers that are behind, or that come back, all read from this one list, so they cost no
// memory of their own.
class EventHistory {
 public:
  static constexpr double kSeconds = 30;
  static constexpr size_t kMostEvents = 1'000'000;

  static constexpr double kLongestWait = 2;

  struct Tick {
    size_t size() const { return events.size() + spawns.size(); }

    uint64_t tick;
    CharacterId first_new_id;        // Characters from this one on appeared on this tick, or later.
    std::vector<WorldEvent> events;  // By character.
    std::vector<std::pair<CharacterId, glm::dvec3>> spawns;
  };

  explicit EventHistory(const World& world)
      : last_tick_(world.tick()),
        epoch_(world.epoch()),
        next_id_(world.characters().empty() ? 1 : world.characters().back() + 1) {}

  uint64_t last_tick() const { return last_tick_; }
  // Whether the world is as its events here leave it. It is not in the middle of a tick, nor while it runs ticks again.
  bool IsCurrent(const World& world) const {
    return world.is_settled() && world.tick() == last_tick_ && world.epoch() == epoch_ && !is_behind_;
  }
  // Whether the world has gone too far back, or elsewhere, for its subscribers to wait for it.
  bool HasLost(const World& world) const {
    return world.epoch() != epoch_ ||
           static_cast<double>(world.tick()) + kLongestWait * world.tick_rate() < static_cast<double>(last_tick_);
  }

  // What ticks deliver when they run again goes with the next new one.
  // After every tick. It keeps nothing once the world has been unwatched for too long for anyone to come back.
  void Record(const World& world);
  // Someone is subscribed now.
  void KeepRecording(const World& world) { needed_until_ = world.tick() + MostTicks(world); }

  // Whether it has all after that tick, which is not in the future.
  bool Covers(uint64_t tick) const {
    return tick == last_tick_ || (!ticks_.empty() && tick + 1 >= ticks_.front()->tick);
  }
  // Those, which it must cover.
  auto After(uint64_t tick) const {
    return std::ranges::subrange(ticks_.end() - static_cast<ptrdiff_t>(last_tick_ - tick), ticks_.end());
  }

  // The last is last_tick(). They never change, so another thread may read them.
  using Ticks = std::deque<std::shared_ptr<const Tick>>;
  const Ticks& ticks() const { return ticks_; }
  // Those of an earlier run of the world.
  void Adopt(Ticks ticks);

  size_t size() const { return events_; }

 private:
  static size_t MostTicks(const World& world) { return static_cast<size_t>(kSeconds * world.tick_rate()); }

  Ticks ticks_;
  size_t events_ = 0;
  uint64_t last_tick_;
  uint64_t epoch_;
  bool is_behind_ = false;
  std::vector<WorldEvent> carried_;
  uint64_t needed_until_ = 0;
  CharacterId next_id_;
};

}  // namespace posecast
