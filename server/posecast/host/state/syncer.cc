#include "posecast/host/state/syncer.h"

#include <fcntl.h>

#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/host/file.h"

namespace posecast {

void Syncer::MarkDirty(const std::filesystem::path& path) {
  const std::lock_guard lock(mutex_);
  dirty_.insert(path);
}

absl::Status Syncer::Sync() {
  const std::lock_guard sync_lock(sync_mutex_);
  std::unique_lock lock(mutex_);
  const std::set<std::filesystem::path> paths = std::exchange(dirty_, {});
  ++round_;
  lock.unlock();

  absl::Status sync_error;
  const absl::Status open_error = SyncAll(paths, sync_error);
  absl::Status status = sync_error.ok() ? open_error : sync_error;

  lock.lock();
  if (!sync_error.ok()) {
    last_failure_ = {sync_error, first_unsynced_round_};
    ++failures_;
  }
  if (status.ok()) {
    first_unsynced_round_ = round_;
  } else {
    dirty_.insert(paths.begin(), paths.end());
  }
  if (status_.ok() && !status.ok())
    spdlog::error("the state folder cannot be synced: {}", std::string(status.message()));
  if (!status_.ok() && status.ok()) spdlog::info("the state folder is being synced again");
  status_ = status;
  return status;
}

// Syncing the whole file system takes one wait for any number of files, but also waits for what other programs have
// written to it. So a few files are synced one by one.
absl::Status Syncer::SyncAll(const std::set<std::filesystem::path>& paths, absl::Status& sync_error) const {
  constexpr size_t kMaxOneByOne = 16;
  if (paths.size() > kMaxOneByOne) {
    POSECAST_ASSIGN(const std::shared_ptr<File> folder, File::Open(folder_, O_RDONLY));
    sync_error = folder->SyncFileSystem();
    return absl::OkStatus();
  }
  absl::Status open_error;
  for (const std::filesystem::path& path : paths) {
    const absl::StatusOr<std::shared_ptr<File>> file = File::Open(path, O_RDONLY);
    if (std::error_code error; !file.ok() && !exists(path, error) && !error) continue;  // It has been removed since.
    file.ok() ? sync_error.Update((*file)->Sync()) : open_error.Update(file.status());
  }
  return open_error;
}

absl::Status Syncer::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

Syncer::Failure Syncer::last_failure() const {
  const std::lock_guard lock(mutex_);
  return last_failure_;
}

}  // namespace posecast
