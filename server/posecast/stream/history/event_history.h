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

// Records a world's recent events, with the changes of rules and locations that determine who was allowed to see each.
// Subscribers that lag or reconnect all catch up from this one list, so they need no buffers of their own.
class EventHistory {
 public:
  static constexpr double kSeconds = 30;            // How long a tick is kept.
  static constexpr size_t kMostEvents = 1'000'000;  // Past this, the oldest ticks are dropped early.
  static constexpr double kLongestWait = 2;         // The longest rollback that subscribers wait out, in seconds.

  // What happened on one tick.
  struct Tick {
    // Returns the tick's memory use, measured in events. Spawns and rule changes are converted to that unit.
    size_t size() const;

    uint64_t tick;
    CharacterId first_new_id;        // The characters from this id on appeared on this tick, or later.
    std::vector<WorldEvent> events;  // Sorted by character.
    std::vector<std::pair<CharacterId, glm::dvec3>> spawns;  // The new characters, and where they appeared.
    ViewRules::ByName rule_changes;      // The old values of the rules changed since the previous tick.
    LocationTracker::Changes locations;  // The old values of the parents and positions that changed.
  };

  // Starts after the last tick that has ended, so that an open tick is recorded when it ends.
  explicit EventHistory(const WorldView& world)
      : last_tick_(world.tick() - (world.is_mid_tick() ? 1 : 0)),
        epoch_(world.epoch()),
        next_id_(world.characters().empty() ? 1 : world.characters().back() + 1) {}

  uint64_t last_tick() const { return last_tick_; }
  // Returns whether `world` is exactly at the end of the last recorded tick. That is false in the middle of a tick, and
  // while a rollback is resimulating.
  bool IsCurrent(const WorldView& world) const {
    return world.is_settled() && world.tick() == last_tick_ && world.epoch() == epoch_ && !is_resimulating_;
  }
  // Returns whether the history no longer matches `world`, so that subscribers cannot wait for the world to catch up.
  // That happens when the world rolls back by more than kLongestWait, or is restored to another timeline.
  bool HasDiverged(const WorldView& world) const {
    return world.epoch() != epoch_ ||
           static_cast<double>(world.tick()) + kLongestWait * world.tick_rate() < static_cast<double>(last_tick_);
  }

  // Records the tick that has just run, and moves the pending changes out of `rules`. Events from resimulated ticks are
  // recorded with the next new tick. Once the world has had no subscriber for kSeconds, nothing is kept, since nobody
  // could resume.
  void Record(const WorldView& world, ViewRules& rules);
  // Keeps recording on for the next kSeconds. Call it while anyone is subscribed. `with_positions` also tracks
  // positions, which a subscriber that is confined to a radius needs.
  void KeepRecording(const WorldView& world, bool with_positions);
  // Returns the history's capacity in ticks: kSeconds at the tick rate of `world`.
  static size_t MostTicks(const WorldView& world) { return static_cast<size_t>(kSeconds * world.tick_rate()); }

  // Returns whether the history holds every tick after `tick`, which must not be in the future.
  bool Covers(uint64_t tick) const {
    return tick == last_tick_ || (!ticks_.empty() && tick + 1 >= ticks_.front()->tick);
  }
  // Returns the recorded ticks after `tick`, oldest first. Covers(tick) must be true.
  auto After(uint64_t tick) const {
    POSECAST_ASSERT(tick <= last_tick_ && last_tick_ - tick <= ticks_.size());
    return std::ranges::subrange(ticks_.end() - static_cast<ptrdiff_t>(last_tick_ - tick), ticks_.end());
  }
  const LocationTracker& locations() const { return locations_; }

  // The recorded ticks, oldest first and up to last_tick(). A Tick never changes, so another thread may read it.
  using Ticks = std::deque<std::shared_ptr<const Tick>>;
  const Ticks& ticks() const { return ticks_; }
  // Replaces the recorded ticks with `ticks`, which were saved from an earlier run of the world.
  void Adopt(Ticks ticks);
  // Returns the history's memory use, measured in events: the sum of every Tick::size().
  size_t size() const { return events_; }

  // A *lease* is a shared pointer that keeps alive the graphs and rigs that recorded events point into. Each is paired
  // with the last tick that may need it.
  using Leases = std::deque<std::pair<uint64_t, std::shared_ptr<const void>>>;
  const Leases& leases() const { return leases_; }
  // Keeps the world's present assets alive for as long as the next tick is in the history.
  void LeaseAssets(const WorldView& world);
  // Drops the leases that no recorded tick needs any more, and returns whether it dropped any.
  bool ReleaseAssets();

 private:
  Ticks ticks_;
  size_t events_ = 0;  // The cached result of size().
  uint64_t last_tick_;
  uint64_t epoch_;                       // Identifies the world's timeline that is being recorded.
  bool is_resimulating_ = false;         // Whether the world is resimulating after a rollback.
  std::vector<WorldEvent> carried_;      // The events of resimulated ticks, held for the next new tick.
  uint64_t needed_until_ = 0;            // The last tick to record, unless KeepRecording is called again.
  uint64_t positions_needed_until_ = 0;  // The last tick on which to track positions.
  CharacterId next_id_;                  // One more than the highest character id that has been seen.
  LocationTracker locations_;
  Leases leases_;
};

}  // namespace posecast
