// The table of a server's worlds by name, with the calls that create, find and delete them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "posecast/host/state/editions.h"
#include "posecast/host/world/hosted_world.h"
#include "posecast/host/world/migration_id.h"

namespace posecast {

// What a server remembers of a world that it has exported. It is stored as a v1::Departure.
struct Departure {
  // Returns whether the destination is known to have imported the world.
  bool has_arrived() const { return checkpoint.empty(); }

  std::string destination;  // The label that was given to Export() for the destination server.
  // The exported world. Until the destination is known to have it, this is the world's only copy; then it is cleared.
  std::string checkpoint;
  MigrationId migration_id;
};

// Stands in for a world that has been exported or could not be recovered, so that no second world takes its name.
struct AbsentWorld {
  absl::Status why;                    // The error that calls to this world get.
  std::optional<Departure> departure;  // This is set if the world has been exported.
  Editions editions;                   // The editions whose packs the world may need in order to run here again.
};

// Maps each name to a running world or to an AbsentWorld. Any thread may use it.
//
// Adding or removing a world can wait for the disk, so such changes are serialized by a *change lock* of their own.
// Looking a world up takes only a second, short lock, and never waits for a change to finish.
class WorldRegistry {
 public:
  // The change lock. A method that takes one requires that the caller holds it.
  using ChangeLock = std::unique_lock<std::mutex>;

  explicit WorldRegistry(std::shared_ptr<ServerContext> context) : context_(std::move(context)) {}

  // Creates a world, and starts it.
  absl::Status Create(const std::string& name, const WorldOptions& options);
  // Registers a world that the caller goes on owning and ticking.
  absl::StatusOr<std::shared_ptr<HostedWorld>> Borrow(const std::string& name, World& world);
  // Closes a running world, or forgets an absent one, and removes its files.
  absl::Status Delete(const std::string& name);

  // Returns the running world called `name`, or else the error to give a client that asks for it.
  absl::StatusOr<std::shared_ptr<HostedWorld>> Find(const std::string& name) const;
  std::vector<std::shared_ptr<HostedWorld>> Running() const;
  // Returns the status of every running and absent world, sorted by name.
  std::vector<WorldStatus> Statuses() const;

  // The rest is for changes that take several steps: recovery, migration, reloading and shutting down.

  ChangeLock LockChanges() { return ChangeLock(change_mutex_); }
  // Returns the change lock without locking it yet, for std::lock.
  ChangeLock LockChanges(std::defer_lock_t defer) { return ChangeLock(change_mutex_, defer); }

  // Fails unless the name is valid and free, and the server has room for another world. With `may_replace_absent`, the
  // name of an absent world counts as free.
  absl::Status CheckCanAdd(const ChangeLock& lock, const std::string& name, bool may_replace_absent) const;
  // Registers `world` as running under `name`, replacing any earlier entry.
  void SetRunning(const ChangeLock& lock, const std::string& name, std::shared_ptr<HostedWorld> world);
  // Registers `name` as an absent world, replacing any earlier entry.
  void SetAbsent(const ChangeLock& lock, const std::string& name, AbsentWorld absent);
  // Returns the record of the export of the world `name`, or null if it has not been exported. The result is valid
  // until the name's entry is next changed.
  const Departure* FindDeparture(const ChangeLock& lock, const std::string& name) const;
  // Returns the editions of the assets that the files of any running or absent world depend on.
  Editions SavedEditions(const ChangeLock& lock) const;
  // Closes and unregisters every running world, and returns them. From then on no world can be found or added.
  std::vector<std::shared_ptr<HostedWorld>> CloseAll(const ChangeLock& lock);
  // Returns whether CloseAll() has been called.
  bool is_shut_down(const ChangeLock& lock) const;

 private:
  // Returns whether `lock` holds this registry's change lock. This is for assertions.
  bool IsHeld(const ChangeLock& lock) const { return lock.owns_lock() && lock.mutex() == &change_mutex_; }
  // Removes the entry for `name`, whether running or absent. The caller holds both locks.
  void Erase(const std::string& name);

  const std::shared_ptr<ServerContext> context_;

  // The members below these change only under both mutexes, so either one is enough to read them. `change_mutex_` is
  // locked first.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>> running_;
  std::map<std::string, AbsentWorld> absent_;
  bool is_shut_down_ = false;
};

}  // namespace posecast
