// Syncs the files of all worlds to disk in one batch, so that the wait does not grow with the number of worlds.
#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

#include <absl/status/status.h>

namespace posecast {

// Collects the files and folders that have changed, and syncs them in batches. A *round* is the time from the start of
// one sync to the start of the next. Any thread may use this class.
class Syncer {
 public:
  // A sync that the disk refused. The writes that it covered may be lost, even if later syncs succeed. Failing to open
  // a file is not a Failure, since nothing is lost; the next sync retries the file.
  struct Failure {
    absl::Status status;
    uint64_t first_round = 0;  // The earliest round whose writes may be lost.
  };

  // Every path that is marked dirty must be on the same file system as `folder`.
  explicit Syncer(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Adds `path` to the next sync. Call this after writing to a file, or after changing the names in a folder.
  void MarkDirty(const std::filesystem::path& path);
  // Returns the number of the current round. A path need be marked dirty only once in each round.
  uint64_t round() const { return round_; }

  // Syncs every dirty path, and blocks until that is done. After an error, all the paths stay dirty.
  absl::Status Sync();

  // Returns how many Failures there have been.
  uint64_t failures() const { return failures_; }
  Failure last_failure() const;
  // Returns the result of the last sync.
  absl::Status status() const;

 private:
  // Syncs `paths`. Returns the first error from opening a path, and sets `sync_error` to the first from syncing one.
  absl::Status SyncAll(const std::set<std::filesystem::path>& paths, absl::Status& sync_error) const;

  const std::filesystem::path folder_;
  std::mutex sync_mutex_;     // This is held for the whole of a sync, and is locked before `mutex_`.
  mutable std::mutex mutex_;  // Guards all that follows, though the atomics may be read without it.
  std::set<std::filesystem::path> dirty_;
  absl::Status status_;
  Failure last_failure_;
  uint64_t first_unsynced_round_ = 1;  // The earliest round whose writes are not known to be on the disk.
  std::atomic<uint64_t> round_ = 1;
  std::atomic<uint64_t> failures_ = 0;
};

}  // namespace posecast
