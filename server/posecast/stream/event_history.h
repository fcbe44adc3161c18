#pragma once

#include <deque>
#include <memory>
#include <ranges>
#include <vector>

#include "posecast/stream/view_rules.h"
#include "posecast/stream/whereabouts.h"
#include "posecast/world/world.h"

namespace posecast {

// A world's recent events, with what it takes to tell who was allowed to see each. Subscribers that are behind, or that
// come back, all read from this one list, so they cost no memory of their own.
class EventHistory {
 public:
  static constexpr double kSeconds = 30;
  static constexpr size_t kMostEvents = 1'000'000;
  static constexpr double kLongestWait = 2;

  struct Tick {
    // In events, or in as much memory as they take.
    size_t size() const;

    uint64_t tick;
    CharacterId first_new_id;        // Characters from this one on appeared on this tick, or later.
    std::vector<WorldEvent> events;  // By character.
    std::vector<std::pair<CharacterId, glm::dvec3>> spawns;
    ViewRules::ByName rule_changes;  // Since the tick before.
    Whereabouts::Changes whereabouts;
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

  // Call this after every tick. What ticks deliver when they run again goes with the next new one. It keeps nothing
  // once the world has been unwatched for too long for anyone to come back.
  void Record(const World& world, ViewRules& rules);
  // Says that someone is subscribed now, and whether anyone is confined to a radius.
  void KeepRecording(const World& world, bool with_positions);
  static size_t MostTicks(const World& world) { return static_cast<size_t>(kSeconds * world.tick_rate()); }

  // Whether it has all after that tick, which is not in the future.
  bool Covers(uint64_t tick) const {
    return tick == last_tick_ || (!ticks_.empty() && tick + 1 >= ticks_.front()->tick);
  }
  // Returns the ticks after that one, which it must cover.
  auto After(uint64_t tick) const {
    return std::ranges::subrange(ticks_.end() - static_cast<ptrdiff_t>(last_tick_ - tick), ticks_.end());
  }
  const Whereabouts& whereabouts() const { return whereabouts_; }

  // The last is last_tick(). They never change, so another thread may read them.
  using Ticks = std::deque<std::shared_ptr<const Tick>>;
  const Ticks& ticks() const { return ticks_; }
  // Takes the ticks of an earlier run of the world.
  void Adopt(Ticks ticks);
  size_t size() const { return events_; }

  // These keep alive the assets that events point into. Each comes with the last tick that may need it.
  using Leases = std::deque<std::pair<uint64_t, std::shared_ptr<const void>>>;
  const Leases& leases() const { return leases_; }
  void LeaseAssets(const World& world);
  // Lets go of the assets that no tick here needs, and returns whether there were any.
  bool ReleaseAssets();

 private:
  Ticks ticks_;
  size_t events_ = 0;
  uint64_t last_tick_;
  uint64_t epoch_;
  bool is_behind_ = false;
  std::vector<WorldEvent> carried_;
  uint64_t needed_until_ = 0;
  uint64_t positions_needed_until_ = 0;
  CharacterId next_id_;
  Whereabouts whereabouts_;
  Leases leases_;
};

}  // namespace posecast
