// One world's side of a migration: stopping the world, and serializing it. WorldMigrator directs the rest.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "posecast/base/assert.h"
#include "posecast/host/world/world_persistence.h"
#include "posecast/host/world/world_thread.h"

namespace posecast {

// Freezes a world so that it can be exported. A frozen world does not tick, and refuses calls and new subscribers.
class WorldFreezer {
 public:
  // Keeps the references without using them, so `thread` need not have been constructed yet.
  WorldFreezer(std::string world_name, const World& world, WorldPersistence& persistence, WorldThread& thread);

  // Call the next three from another thread: they post tasks to the world's thread, and Freeze() and Export() block.

  // Freezes the world at the next moment at which it can be checkpointed. Clients' calls then fail with `why`. If no
  // such moment comes within `timeout`, fails and leaves the world running.
  absl::Status Freeze(const absl::Status& why, WorldThread::Clock::duration timeout);
  // Returns the frozen world as the bytes of a checkpoint file, with the graphs that clients have added.
  absl::StatusOr<std::string> Export();
  // Lets the world run again, after an export has failed.
  void Thaw();

  // Only the world's thread may call the rest.

  // Returns the error that calls get while the world is frozen, or OK if it is not frozen.
  const absl::Status& refusal() const {
    POSECAST_ASSERT(thread_.is_current());
    return refusal_;
  }
  bool is_frozen() const { return !refusal().ok(); }

 private:
  // Captures a checkpoint that also has what another server needs: the added graphs, and the next MigrationId.
  CheckpointWriter CaptureForExport() const;

  const std::string world_name_;
  const World& world_;
  WorldPersistence& persistence_;
  WorldThread& thread_;
  absl::Status refusal_;
};

}  // namespace posecast
