// What Posecast's own streams, server and tools may use of a world beyond the documented World class. None of it is
// for users, and it may change in any release.
#pragma once

#include "posecast/world/world.h"
#include "posecast/world/world_view.h"

namespace posecast {

namespace world_internal {
class Checkpoints;
class HitQueries;
class Obstacles;
class Snapshots;
class TickRunner;
class Weapons;
class WorldLog;
}  // namespace world_internal

// Exposes the few parts of a world that code outside world/ needs. To call a part other than the view, include the
// header that its comment names. Use it on the world's thread.
class WorldInternals {
 public:
  // The parts that are exposed. The world owns them.
  struct Parts {
    const world_internal::HitQueries& hits;
    const world_internal::Obstacles& obstacles;
    world_internal::Snapshots& snapshots;
    world_internal::Checkpoints& checkpoints;
    world_internal::WorldLog& log;
    world_internal::TickRunner& ticks;
    world_internal::Weapons& weapons;
  };

  // Returns a world's internals.
  static WorldInternals& Of(World& world) { return *world.internals_; }
  static const WorldInternals& Of(const World& world) { return *world.internals_; }

  WorldInternals(const WorldView& view, const Parts& parts) : view_(view), parts_(parts) {}

  // Returns read-only access to the characters and the last tick, which streams build their frames from.
  const WorldView& view() const { return view_; }
  // Returns the part that runs hit queries, with a way for a server to cancel them: hits/hit_queries.h.
  const world_internal::HitQueries& hits() const { return parts_.hits; }
  // Returns the part that holds the obstacles: bodies/obstacles.h.
  const world_internal::Obstacles& obstacles() const { return parts_.obstacles; }
  // Returns the part that loads a log's snapshots: rollback/snapshots.h.
  world_internal::Snapshots& snapshots() { return parts_.snapshots; }
  // Returns the part that copies the world for a server's state folder: log/checkpoints.h.
  const world_internal::Checkpoints& checkpoints() const { return parts_.checkpoints; }
  world_internal::Checkpoints& checkpoints() { return parts_.checkpoints; }
  // Returns the part that a server's journal listens to: log/world_log.h.
  world_internal::WorldLog& log() { return parts_.log; }
  // These return the parts that LogPlayer drives to repeat a logged tick: tick/tick_runner.h and hits/weapons.h.
  world_internal::TickRunner& ticks() { return parts_.ticks; }
  world_internal::Weapons& weapons() { return parts_.weapons; }

 private:
  WorldView view_;
  Parts parts_;
};

}  // namespace posecast
