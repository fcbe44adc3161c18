// What a hosted world reports about itself, to GetStatus and to the server's metrics.
#pragma once

#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "posecast/host/metrics.h"
#include "posecast/wire/status.h"

namespace posecast {

class Broadcast;
class World;

// Keeps a copy of a world's status that other threads can read without waiting for the world, and adds the world's
// ticks and frames to the metrics. Any thread may call status(). Only the world's thread may call the rest.
class WorldStats {
 public:
  WorldStats(WorldInfo info, Metrics& metrics) : metrics_(metrics), status_{std::move(info)} {}

  // Copies the current tick number, population, subscriber count and traffic into the status. Call this after each tick
  // and each task.
  void Update(const World& world, const Broadcast& broadcast, uint32_t shed_level);
  // Counts a tick that has been published. `logic_seconds` is the part of its busy time that the World itself took.
  void RecordTick(const TickTime& tick, double logic_seconds);
  // Returns the timings of the last five seconds' ticks, oldest first.
  std::vector<TickTime> RecentTicks() const { return {recent_ticks_.begin(), recent_ticks_.end()}; }

  // Returns the counts as of the last Update() and RecordTick(). The other fields are left for the caller to fill in.
  WorldStatus status() const;

 private:
  Metrics& metrics_;
  std::deque<TickTime> recent_ticks_;
  mutable std::mutex mutex_;  // Guards `status_`. The world's thread is its only writer, so may read it unlocked.
  WorldStatus status_;
};

}  // namespace posecast
