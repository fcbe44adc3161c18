// Saves a hosted world in the state folder, as checkpoints and a journal, and restores it from those.
#pragma once

#include <memory>
#include <string>

#include "posecast/host/clients/world_clients.h"
#include "posecast/host/server_context.h"
#include "posecast/host/state/journal.h"
#include "posecast/host/world/migration_id.h"
#include "posecast/host/world/world_thread.h"

namespace posecast {

class LogPlayer;

namespace v1 {
class JournalRecord;
class Passport;
}  // namespace v1

// Converts a MigrationId from and to its stored form.
MigrationId ReadMigrationId(const v1::Passport& message);
void WriteMigrationId(const MigrationId& id, v1::Passport& message);

// Owns a world's Journal, connects the world and its clients to it, and decides when to take a checkpoint. A world
// that is borrowed, or whose server has no state folder, has no journal; the methods that save then do nothing.
//
// Only the world's thread may use this class, except where a comment says otherwise.
class WorldPersistence {
 public:
  // Keeps the references without using them, so `thread` need not have been constructed yet.
  WorldPersistence(std::string world_name, World& world, WorldClients& clients, WorldThread& thread,
                   ServerContext& context);

  // Call the following only before the world starts.

  // Loads all that a checkpoint holds besides the World itself, which must have been made from the same checkpoint.
  absl::Status Load(const v1::Checkpoint& checkpoint);
  // Replays one journal record during recovery. Call this after Load(), and before ResumeJournal().
  absl::Status Replay(const v1::JournalRecord& record, LogPlayer& player);
  // Continues the journal that the world was recovered from, at `position`. If `prevents_resuming` is true, clients see
  // a new world and cannot resume their streams; this is for a world that may have lost ticks.
  void ResumeJournal(const Journal::Position& position, bool prevents_resuming);
  // Creates the journal of a new or imported world, and writes its first checkpoint. After a failure the world can
  // still start, and the journal keeps retrying.
  absl::Status StartJournal();

  // The following are for a world that is running.

  // Writes all the changes since the last commit, as one record of the journal.
  void Commit();
  // Retries writes that have failed, and starts a checkpoint if one is both due and possible.
  void Maintain();
  bool is_checkpoint_due() const { return journal_ != nullptr && journal_->is_checkpoint_due(); }
  // Returns whether a checkpoint can be taken now: the world is between ticks, and its last tick has been published.
  bool CanCheckpoint() const;
  // Runs `task` at once if CanCheckpoint(), and otherwise after the first tick that makes it so.
  void WhenCanCheckpoint(TaskThread::Task task);
  // Takes a quick copy of the world and its clients' state, and returns a function that serializes the copy on any
  // thread. CanCheckpoint() must be true.
  CheckpointWriter Capture() const;
  // Waits for the checkpoint that is being written in the background, if there is one.
  void WaitForCheckpoint();
  // Writes the remaining changes of a closed world, which must have a journal. Takes a last checkpoint if `deadline`
  // has not passed, or if the journal is incomplete without one.
  void Finish(TaskThread::Clock::time_point deadline);

  // Any thread may call journal() and migration_id() once the world has started, since neither result changes after
  // that.

  // Returns null if the world is not saved.
  Journal* journal() const { return journal_.get(); }
  MigrationId migration_id() const { return migration_id_; }

 private:
  // Creates the journal, and connects the world and its clients so that their changes are added to it.
  void OpenJournal();

  const std::string world_name_;
  World& world_;
  WorldClients& clients_;
  WorldThread& thread_;
  ServerContext& context_;
  MigrationId migration_id_{NewWorldId()};
  std::unique_ptr<Journal> journal_;
};

}  // namespace posecast
