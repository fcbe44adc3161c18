// Writes one world's files in the state folder: a checkpoint now and then, and a journal of all changes in between.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "posecast/host/metrics.h"
#include "posecast/host/state/editions.h"
#include "posecast/host/state/state_folder.h"

namespace posecast {

namespace v1 {
class JournalNote;
}

// Fills in an empty checkpoint with a world as it was at one moment. It may run on any thread, and more than once.
using CheckpointWriter = std::function<void(v1::Checkpoint&)>;

// Returns the bytes of the checkpoint's file. Fails if the checkpoint is too large for a Protobuf message.
absl::StatusOr<std::string> EncodeCheckpointFile(const v1::Checkpoint& checkpoint);

// Keeps a world's files up to date; WorldFolder describes those files. The world's thread only hands bytes to the
// operating system, and never waits for the disk: checkpoints are written in the background, and the Syncer syncs.
//
// A new checkpoint is a *draft* until a sync has put it on the disk, and is then *promoted* by renaming it. Bytes that
// cannot be written stay in memory and are retried, so a world is saved once the disk has room, whether or not it still
// ticks. The checkpoint before the newest is kept with its journals, in case the newest is damaged.
//
// Only the world's thread may use this class, except where a comment says otherwise.
class Journal {
 public:
  // Where recovery found the end of a world's files. Checkpoints and journals are given by their numbers.
  struct Position {
    uint64_t earlier_checkpoint = 0;  // The checkpoint to fall back on, or 0 if there is none.
    uint64_t checkpoint = 0;          // The checkpoint that the world was loaded from.
    bool is_draft = false;            // Whether that checkpoint is still a draft.
    uint64_t journal = 0;             // The last journal that was replayed.
    size_t journal_bytes = 0;         // How many bytes at the start of that journal are intact.
    Editions editions;                // The editions that the checkpoint and its journals name.
    Editions earlier_editions;        // The editions that the earlier checkpoint and its journals name.
  };

  // Touches no file. Call either Resume() or Checkpoint() before anything else.
  Journal(const std::string& world_name, StateFolder& state, Metrics& metrics, double checkpoint_seconds);
  ~Journal() {
    if (pending_checkpoint_.valid()) pending_checkpoint_.wait();
  }

  // Continues journalling in a recovered world's files, and removes whatever lies beyond `position`.
  void Resume(const Position& position);
  // Writes a checkpoint with `writer`, and starts a new journal file from it. The previous journal is *sealed* with a
  // last record which says that another journal follows. With `must_wait`, the checkpoint is written on this thread
  // instead of in the background.
  void Checkpoint(CheckpointWriter writer, bool must_wait);

  // Adds a change to the next record: an entry is a change to the World, and a note is one to its clients' state.
  void Add(const v1::LogEntry& entry);
  void Add(const v1::JournalNote& note);
  // Hands all that was added to the operating system as one record, which recovery applies whole or not at all.
  void Commit();
  // Collects the results of background checkpoints and syncs, and retries failed writes once a second. Call this at
  // least that often. With `must_retry`, it retries at once, and waits for the checkpoint.
  void Maintain(bool must_retry = false);

  // Returns whether it is time for a checkpoint: the interval has passed, or only a checkpoint can repair the files.
  bool is_checkpoint_due() const;
  // Returns whether the files are complete, and nothing has been committed since the newest checkpoint.
  bool is_empty() const { return is_empty_ && is_complete(); }
  // Returns whether the files have all that was committed, as far as is known.
  bool is_complete() const { return is_written() && sync_failure_.ok(); }
  // Waits for the checkpoint that is being written in the background, if there is one.
  void WaitForCheckpoint();
  // Marks the folder as cleanly stopped. Call this after the last commit, once everything is on the disk.
  void MarkSynced();

  // Any thread may call the rest.

  // Syncs the state folder to the disk. If that succeeds, promotes each journal's draft that was written before the
  // sync.
  static absl::Status SyncAndPromote(Syncer& syncer, std::span<Journal* const> journals);
  // Stops all further promotion of drafts, because the world has been deleted or exported, and another world of the
  // same name may come to own the folder.
  void Disown();
  // Adds to `editions` every edition of the assets that the world's files may refer to.
  void AddEditionsTo(Editions& editions) const;
  // Returns why the world is not being saved, or OK if it is.
  absl::Status status() const;

 private:
  using Clock = TaskThread::Clock;

  // Returns whether the operating system has been handed all that was committed, even if a sync has failed since.
  bool is_written() const { return write_failure_.ok() && loss_.ok() && !lacks_checkpoint_; }
  // Switches to the journal file of `number_`, and keeps only its first `bytes` bytes.
  void BeginFile(size_t bytes);
  // Writes `unwritten_`, and records whether that worked.
  void Flush();
  // Opens the file if necessary, and appends `unwritten_`.
  absl::Status TryToWrite();
  // Starts writing the draft of `number_` with `checkpoint_writer_`: in the background, or with `must_wait` on this
  // thread.
  void StartCheckpoint(bool must_wait);
  // Encodes and writes a draft. This usually runs on the state folder's checkpoint thread.
  absl::Status WriteCheckpoint(const CheckpointWriter& writer, uint64_t number);
  // Renames a draft that has been synced, and removes the files from before the previous checkpoint.
  void Promote(uint64_t number);
  // Updates `status_` and the folder's mark that its files are complete, and logs when saving fails or recovers.
  void UpdateStatus();

  const std::string world_name_;
  StateFolder& state_;
  const WorldFolder folder_;
  Metrics& metrics_;
  const std::chrono::duration<double> checkpoint_interval_;

  uint64_t number_ = 0;         // The number of the journal that is being written, or 0 before the first.
  std::shared_ptr<File> file_;  // Null until the file has been opened, and again after a failure.
  size_t written_bytes_ = 0;    // How many bytes of the current journal file have been written.
  std::string unwritten_;       // Bytes that have been committed, but not written yet.
  std::string record_;          // The serialized v1::JournalRecord that Add() appends to.
  bool is_empty_ = true;        // Whether nothing has been committed since the newest checkpoint.
  uint64_t dirty_round_ = 0;    // The syncer's round in which the file was last marked dirty.
  // The syncer's count of failures when Maintain() last looked.
  uint64_t seen_sync_failures_ = state_.syncer().failures();
  Clock::time_point checkpointed_at_ = Clock::now();
  Clock::time_point retried_at_ = Clock::now();

  CheckpointWriter checkpoint_writer_;  // The writer for `number_`, which is kept until it has succeeded.
  std::future<absl::Status> pending_checkpoint_;
  // Whether this journal cannot be replayed until its own checkpoint is written, because the earlier files are missing
  // or incomplete.
  bool lacks_checkpoint_ = false;
  bool is_marked_whole_ = false;      // Whether the folder has the mark that its files are complete.
  absl::Status write_failure_;        // Why there are unwritten bytes.
  absl::Status loss_;                 // Why unwritten bytes were dropped. Only a new checkpoint repairs that.
  absl::Status sync_failure_;         // Why the disk may lack bytes that were written. That too takes a new checkpoint.
  uint64_t sync_failure_number_ = 0;  // The value of `number_` when that failure was noticed.
  absl::Status checkpoint_failure_;   // Why the last checkpoint could not be written.

  std::atomic<uint64_t> draft_ = 0;  // The number of the newest checkpoint that has been written, synced or not.
  std::mutex promotion_mutex_;       // Guards `is_disowned_`, and is locked before `mutex_`.
  bool is_disowned_ = false;
  mutable std::mutex mutex_;  // Guards all that follows.
  uint64_t promoted_ = 0;     // The newest checkpoint that is known to be on the disk. It changes under both mutexes.
  std::map<uint64_t, Editions> editions_;  // The editions that the checkpoint and journal of each number name.
  absl::Status status_;
};

}  // namespace posecast
