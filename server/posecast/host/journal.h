#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/host/metrics.h"
#include "posecast/host/state_folder.h"

namespace posecast::v1 {
class JournalNote;
class LogEntry;
}  // namespace posecast::v1

namespace posecast {

// Keeps a world's files up with it. It belongs to the world's thread, which it never has wait for the disk itself.
//
// After a write fails it takes nothing more, until a checkpoint has succeeded.
class Journal {
 public:
  // Gives a checkpoint's bytes, on any thread.
  using Checkpointer = std::function<absl::StatusOr<std::string>()>;

  Journal(const std::string& world, StateFolder& state, Metrics& metrics, double checkpoint_seconds);
  ~Journal() { Wait(); }

  // It begins with either of these. The first carries on with journal `number`, after so many of its bytes.
  void Continue(uint64_t checkpoint, uint64_t number, size_t bytes);
  // What follows goes to a new journal. The older files go once the checkpoint is on the disk.
  void Checkpoint(Checkpointer checkpointer, bool must_wait);

  void Add(const v1::LogEntry& entry);
  void Add(const v1::JournalNote& note);
  // Hands what was added to the system, as one record.
  void Commit();

  bool is_checkpoint_due() const;
  // Whether the newest checkpoint is all that there is to know.
  bool is_empty() const { return is_empty_ && is_writing(); }
  // Says that nobody has been told more than the files have.
  void MarkWhole();
  // After the last commit: waits until all is on the disk.
  void Close();
  void Wait();

  // Any thread may call these two. The first waits until what was committed is on the disk.
  void Sync();
  // Why the world is not being saved, or OK.
  absl::Status status() const;

 private:
  using Clock = TaskThread::Clock;

  bool is_writing() const { return failed_number_ < number_; }
  void Open(size_t bytes);
  void WriteCheckpoint(const Checkpointer& checkpointer, uint64_t number, bool is_chained);
  void Fail(uint64_t number, const absl::Status& why);

  const std::string world_;
  StateFolder& state_;
  const WorldFolder folder_;
  Metrics& metrics_;
  const std::chrono::duration<double> interval_;

  std::string record_;  // A v1::JournalRecord.
  std::string bytes_;
  bool is_empty_ = true;
  Clock::time_point checkpointed_at_ = Clock::now();
  std::future<void> checkpoint_;

  mutable std::mutex mutex_;
  std::atomic<uint64_t> failed_number_ = 0;  // The last journal that cannot be relied on.
  absl::Status status_;
  std::shared_ptr<File> file_;  // The world's thread changes these two under the lock, and reads them without.
  uint64_t number_ = 0;
  std::atomic<bool> must_sync_ = false;
};

}  // namespace posecast
