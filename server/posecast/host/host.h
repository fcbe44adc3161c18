// The part of a server that runs worlds. It knows nothing of gRPC or tokens; service/ puts those in front of it.
#pragma once

#include <memory>

#include "posecast/host/asset_manager.h"
#include "posecast/host/server_context.h"
#include "posecast/host/world_migrator.h"
#include "posecast/host/world_registry.h"

namespace posecast {

// Owns a server's worlds, its assets and the migration of its worlds, and starts and stops them together. Any thread
// may use it.
class Host {
 public:
  // Without a `folder`, clients can neither add graphs nor reload the assets.
  Host(std::shared_ptr<ServerContext> context, std::shared_ptr<GraphFolder> folder);

  ServerContext& context() const { return *context_; }
  WorldRegistry& worlds() { return worlds_; }
  AssetManager& assets() { return assets_; }
  const AssetManager& assets() const { return assets_; }
  WorldMigrator& migrator() { return migrator_; }

  // Restores the graphs and worlds from the state folder, and starts the worlds. Call this once, before the server
  // takes calls. A world that cannot be recovered keeps its name and its files.
  absl::Status Recover();
  // Waits until all that the running worlds have written is on the disk.
  void SyncJournals() const;
  // Closes and saves every world. From then on, no world can be found or created. Fails with DATA_LOSS if a world could
  // not be saved. HostedWorld::FinishSaving explains the deadline.
  absl::Status ShutDown(HostedWorld::Clock::time_point checkpoint_deadline);

  // Returns the status of the process and of every world, sorted by name.
  ServerStatus Status() const;
  // Returns the status of the process alone.
  ServerStatus ProcessStatus() const;

 private:
  // Recovers the world `name` from the state folder, and registers it without starting it. If the world was exported to
  // another server, this registers its Departure instead.
  absl::Status RecoverOne(const WorldRegistry::ChangeLock& lock, const std::string& name);

  const std::shared_ptr<ServerContext> context_;
  const uint64_t id_ = NewWorldId();  // A random number that tells this run of the server from others.
  // The worlds are destroyed before `assets_`, whose folder they look up earlier editions in.
  AssetManager assets_;
  WorldRegistry worlds_;
  WorldMigrator migrator_;
};

}  // namespace posecast
