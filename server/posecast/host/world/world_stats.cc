#include "posecast/host/world/world_stats.h"

#include "posecast/stream/broadcast.h"
#include "posecast/stream/publisher.h"
#include "posecast/world/world.h"

namespace posecast {

void WorldStats::Update(const World& world, const Broadcast& broadcast, uint32_t shed_level) {
  const Traffic& traffic = broadcast.publisher().traffic();
  if (traffic.frames != status_.frames)
    metrics_.CountFrames(traffic.frames - status_.frames, traffic.bytes - status_.bytes);
  const std::lock_guard lock(mutex_);
  status_.info.tick = world.tick();
  status_.info.characters = static_cast<uint32_t>(world.characters().size());
  status_.info.subscribers = static_cast<uint32_t>(broadcast.size());
  status_.shed_level = shed_level;
  status_.frames = traffic.frames;
  status_.bytes = traffic.bytes;
}

void WorldStats::RecordTick(const TickTime& tick, double logic_seconds) {
  constexpr double kRecentSeconds = 5;
  metrics_.CountTick(tick, logic_seconds);
  recent_ticks_.push_back(tick);
  if (static_cast<double>(recent_ticks_.size()) > kRecentSeconds * status_.info.tick_rate) recent_ticks_.pop_front();

  const std::lock_guard lock(mutex_);
  status_.info.busy_seconds += tick.busy_seconds;
  status_.info.late_ticks += tick.is_late ? 1 : 0;
}

WorldStatus WorldStats::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

}  // namespace posecast
