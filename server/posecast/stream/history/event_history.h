// The recent past of a world, from which subscribers that have missed frames catch up.
#pragma once

#include <deque>
#include <memory>
#include <ranges>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/stream/history/location_tracker.h"
#include "posecast/stream/visibility/view_rules.h"
#include "posecast/world/world_view.h"

namespace posecast {

// A world's recent events, with what it takes to tell who was allowed to see each. Subscribers that are behind, or that
// come back, all read from this one list, so they cost no memory of their own.
class EventHistory {
 public:
  static constexpr double kSeconds = 30;            // How long a tick is kept.
  static constexpr size_t kMostEvents = 1'000'000;  // Past this, the oldest ticks are dropped early.
  static constexpr double kLongestWait = 2;         // The longest rollback that subscribers wait out, in seconds.

  // What happened on one tick.
  struct Tick {
    // Returns its number of events. Spawns and changes of rules count as the events that would take as much memory.
    size_t size() const;

    uint64_t tick;
    CharacterId first_new_id;        // The characters from this id on appeared on this tick, or later.
    std::vector<WorldEvent> events;  // Sorted by character.
    std::vector<std::pair<CharacterId, glm::dvec3>> spawns;  // The new characters, and where they appeared.
    ViewRules::ByName rule_changes;      // The rules that have changed since the tick before, as they were.
    LocationTracker::Changes locations;  // The parents and positions that the tick changed, as they were.
  };

  explicit EventHistory(const WorldView& world)
      : last_tick_(world.tick()),
        epoch_(world.epoch()),
        next_id_(world.characters().empty() ? 1 : world.characters().back() + 1) {}

  uint64_t last_tick() const { return last_tick_; }
  // Returns whether the world is in the state that the recorded events lead to. That is false in the middle of a tick,
  // and while a rollback runs ticks again.
  bool IsCurrent(const WorldView& world) const {
    return world.is_settled() && world.tick() == last_tick_ && world.epoch() == epoch_ && !is_behind_;
  }
  // Returns whether the world has gone too far back, or to another timeline, for its subscribers to wait for it.
  bool HasLost(const WorldView& world) const {
    return world.epoch() != epoch_ ||
           static_cast<double>(world.tick()) + kLongestWait * world.tick_rate() < static_cast<double>(last_tick_);
  }

  // Records the tick that has just run, and takes the changes out of `rules`. Events that a rollback delivers while it
  // runs ticks again go with the next new tick. Nothing is kept once the world has been unwatched for too long for
  // anyone to come back.
  void Record(const WorldView& world, ViewRules& rules);
  // Says that someone is subscribed now, so that the next kSeconds are recorded. Positions are tracked too if
  // `with_positions`, which a subscriber that is confined to a radius needs.
  void KeepRecording(const WorldView& world, bool with_positions);
  // Returns how many ticks kSeconds are in that world.
  static size_t MostTicks(const WorldView& world) { return static_cast<size_t>(kSeconds * world.tick_rate()); }

  // Returns whether it has every tick after that one, which must not be in the future.
  bool Covers(uint64_t tick) const {
    return tick == last_tick_ || (!ticks_.empty() && tick + 1 >= ticks_.front()->tick);
  }
  // Returns the ticks after that one, which it must cover.
  auto After(uint64_t tick) const {
    POSECAST_ASSERT(tick <= last_tick_ && last_tick_ - tick <= ticks_.size());
    return std::ranges::subrange(ticks_.end() - static_cast<ptrdiff_t>(last_tick_ - tick), ticks_.end());
  }
  const LocationTracker& locations() const { return locations_; }

  // The recorded ticks, oldest first and up to last_tick(). A Tick never changes, so another thread may read it.
  using Ticks = std::deque<std::shared_ptr<const Tick>>;
  const Ticks& ticks() const { return ticks_; }
  // Takes the ticks of an earlier run of the world.
  void Adopt(Ticks ticks);
  // Returns the sum of the ticks' sizes.
  size_t size() const { return events_; }

  // Leases keep alive the graphs and rigs that events point into. Each comes with the last tick that may need it.
  using Leases = std::deque<std::pair<uint64_t, std::shared_ptr<const void>>>;
  const Leases& leases() const { return leases_; }
  // Keeps the world's present assets alive for as long as the next tick is in the history.
  void LeaseAssets(const WorldView& world);
  // Lets go of the assets that no tick here needs, and returns whether there were any.
  bool ReleaseAssets();

 private:
  Ticks ticks_;
  size_t events_ = 0;
  uint64_t last_tick_;
  uint64_t epoch_;
  bool is_behind_ = false;           // Whether the world is running ticks again after a rollback.
  std::vector<WorldEvent> carried_;  // The events of such ticks, which wait for the next new one.
  uint64_t needed_until_ = 0;        // The last tick to record, unless KeepRecording is called again.
  uint64_t positions_needed_until_ = 0;
  CharacterId next_id_;  // One more than the highest character id that has been seen.
  LocationTracker locations_;
  Leases leases_;
};

}  // namespace posecast
