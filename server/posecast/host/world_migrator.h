// Moves worlds from one server to another. control.proto describes the three calls, and docs/shards.md their use.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/host/asset_manager.h"
#include "posecast/host/world_registry.h"

namespace posecast {

// Carries out the steps of a migration: Export() at the source, Import() at the destination, and FinishExport() at the
// source. Each step is idempotent. Export() durably records that a world has stopped before it returns the world's
// checkpoint, so the world never runs in two places. Any thread may use this class, except a world's own, but only one
// thread at a time may be in Export().
class WorldMigrator {
 public:
  WorldMigrator(std::shared_ptr<ServerContext> context, WorldRegistry& worlds, AssetManager& assets);

  // Stops a world and returns its checkpoint file. `destination` is only a label, which its clients' errors show.
  absl::StatusOr<std::string> Export(const std::string& name, const std::string& destination);
  // Starts a world from what Export() returned. This may also be at the source, to undo the export.
  absl::Status Import(const std::string& name, const std::string& checkpoint);
  // Deletes the source's copy of an exported world, once the destination has imported it. The name stays taken until
  // the world is deleted here.
  absl::Status FinishExport(const std::string& name);

  // Registers a world that an earlier run of the server exported, from its departure file in the state folder.
  absl::Status RecoverDeparture(const WorldRegistry::ChangeLock& lock, const std::string& name);

 private:
  // Durably replaces the world's saved files with `departure`, the record of its export, and then registers the world
  // as absent.
  absl::Status RecordDeparture(const WorldRegistry::ChangeLock& lock, const std::string& name, Departure departure);
  // Returns whether this server has already imported the migration `id`, whether or not the world has left again since.
  bool WasImported(const WorldRegistry::ChangeLock& lock, const std::string& name, const MigrationId& id) const;
  // Adds the checkpoint's graphs and makes its world, which is neither saved nor started yet.
  absl::StatusOr<std::shared_ptr<HostedWorld>> LoadImported(const std::string& name, const v1::Checkpoint& checkpoint);
  // Saves an imported world durably, and removes the record of any earlier export of `name`. A failure leaves no
  // checkpoint.
  absl::Status SaveImported(const std::string& name, HostedWorld& hosted);

  const std::shared_ptr<ServerContext> context_;
  WorldRegistry& worlds_;
  AssetManager& assets_;
};

}  // namespace posecast
