#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/host/editions.h"
#include "posecast/host/metrics.h"
#include "posecast/host/state_folder.h"

namespace posecast {

namespace v1 {
class JournalNote;
}

// Fills in a checkpoint of a world as it was at one moment. It may run on any thread, and more than once.
using Checkpointer = std::function<void(v1::Checkpoint&)>;

// Returns the bytes of the checkpoint's file.
absl::StatusOr<std::string> FileOf(const v1::Checkpoint& checkpoint);

// Keeps a world's files up with it. It belongs to the world's thread, which it never has wait for the disk itself.
//
// What cannot be written stays in memory and is tried again, so a world is saved once the disk has room, whether or not
// it still ticks. The checkpoint before the newest is kept with its journals, as a way back.
class Journal {
 public:
  // Where the files of a world that has been brought back stand.
  struct Position {
    uint64_t earlier_checkpoint = 0;  // 0 if there is none.
    uint64_t checkpoint = 0;
    bool is_draft = false;
    uint64_t journal = 0;
    size_t journal_bytes = 0;  // Those that are good.
    Editions editions;         // That the checkpoint and its journals name.
    Editions earlier_editions;
  };

  Journal(const std::string& world, StateFolder& state, Metrics& metrics, double checkpoint_seconds);
  ~Journal() {
    if (checkpoint_.valid()) checkpoint_.wait();
  }

  // It begins with either of these.
  void Continue(const Position& position);
  // What follows goes to a new journal. With `must_wait`, the checkpoint is written on this thread.
  void Checkpoint(Checkpointer checkpointer, bool must_wait);

  void Add(const v1::LogEntry& entry);
  void Add(const v1::JournalNote& note);
  // Hands what was added to the system, as one record.
  void Commit();
  // Takes in what other threads have done, and tries again what has failed. Call it at least once a second.
  void Tend(bool must_retry = false);

  bool is_checkpoint_due() const;
  // Whether the newest checkpoint is all that there is to know.
  bool is_empty() const { return is_empty_ && is_complete(); }
  // Whether the files have all that was committed.
  bool is_complete() const { return is_written() && doubt_.ok(); }
  // Waits for the checkpoint that is being written.
  void Wait();
  // Call this once all is on the disk, after the last commit.
  void MarkSynced();

  // Any thread may call the rest.

  // The newest checkpoint that has been written. Give it to Promote once a later sync has succeeded.
  uint64_t draft() const { return draft_; }
  void Promote(uint64_t number);
  // From now on Promote does nothing, since the files are no longer this journal's.
  void Disown();
  void AddEditionsTo(Editions& editions) const;
  // Why the world is not being saved, or OK.
  absl::Status status() const;

 private:
  using Clock = TaskThread::Clock;

  // Whether the system has been handed all that was committed, whatever has become of it since.
  bool is_written() const { return write_failure_.ok() && loss_.ok() && !lacks_checkpoint_; }
  void BeginFile(size_t bytes);
  void WriteUnwritten();
  absl::Status TryToWrite();
  void StartCheckpoint(bool must_wait);
  absl::Status WriteCheckpoint(const Checkpointer& checkpointer, uint64_t number);
  void Report();

  const std::string world_;
  StateFolder& state_;
  const WorldFolder folder_;
  Metrics& metrics_;
  const std::chrono::duration<double> interval_;

  uint64_t number_ = 0;
  std::shared_ptr<File> file_;  // Null until it has been opened, and again after a failure.
  size_t written_bytes_ = 0;
  std::string unwritten_;
  std::string record_;  // A v1::JournalRecord.
  bool is_empty_ = true;
  uint64_t noted_in_round_ = 0;
  uint64_t sync_failures_ = state_.syncer().failures();
  Clock::time_point checkpointed_at_ = Clock::now();
  Clock::time_point retried_at_ = Clock::now();

  Checkpointer checkpointer_;  // Of the present number, until that checkpoint has been written.
  std::future<absl::Status> checkpoint_;
  bool lacks_checkpoint_ = false;  // The earlier files do not lead up to this journal.
  bool is_marked_whole_ = false;
  absl::Status write_failure_;  // Why there are unwritten bytes.
  absl::Status loss_;           // Why this journal can never be complete, so that it takes a new checkpoint.
  absl::Status doubt_;          // Why the disk may lack what was written. This too takes a new checkpoint.
  uint64_t doubted_number_ = 0;
  absl::Status checkpoint_failure_;

  std::atomic<uint64_t> draft_ = 0;
  std::mutex promotion_mutex_;  // Taken before the other.
  bool is_disowned_ = false;
  mutable std::mutex mutex_;
  uint64_t promoted_ = 0;                  // It changes under both mutexes.
  std::map<uint64_t, Editions> editions_;  // That the files of each number name.
  absl::Status status_;
};

}  // namespace posecast
