#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

#include <absl/status/status.h>

namespace posecast {

// Brings the writes of all a server's worlds to the disk together, so that the wait does not grow with their number.
// Any thread may use it.
class Syncer {
 public:
  // All the files are on the file system of that folder.
  explicit Syncer(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Call this after writing to a file, or after changing the names in a folder.
  void Note(const std::filesystem::path& path);
  // Rises when a sync begins. A path that has been noted in this round need not be noted again.
  uint64_t round() const { return round_; }

  // Waits until all that has been noted is on the disk.
  absl::Status Sync();

  // A sync that the disk refused. The writes of its round may be lost, even if later syncs succeed. Failing to open a
  // file loses nothing, so it does not count as a Failure, and the next sync tries that file again.
  struct Failure {
    absl::Status status;
    uint64_t first_round = 0;  // The earliest round whose writes may be lost.
  };
  uint64_t failures() const { return failures_; }
  Failure last_failure() const;
  // Why the last sync did not succeed, or OK. Its files are tried again by the next.
  absl::Status status() const;

 private:
  // Returns whether the files could be opened, and sets `disk` to the first failure of a sync.
  absl::Status SyncAll(const std::set<std::filesystem::path>& paths, absl::Status& disk) const;

  const std::filesystem::path folder_;
  std::mutex sync_mutex_;  // Held for the whole of a sync, and taken before the other.
  mutable std::mutex mutex_;
  std::set<std::filesystem::path> unsynced_;
  absl::Status status_;
  Failure last_failure_;
  uint64_t first_unsynced_round_ = 1;
  std::atomic<uint64_t> round_ = 1;
  std::atomic<uint64_t> failures_ = 0;
};

}  // namespace posecast
