#include "posecast/host/syncer.h"

#include <fcntl.h>

#include <utility>

#include "posecast/host/file.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

void Syncer::Note(const std::filesystem::path& path) {
  const std::lock_guard lock(mutex_);
  unsynced_.insert(path);
}

absl::Status Syncer::Sync() {
  const std::lock_guard sync_lock(sync_mutex_);
  std::unique_lock lock(mutex_);
  const std::set<std::filesystem::path> paths = std::exchange(unsynced_, {});
  ++round_;
  lock.unlock();

  absl::Status status = SyncAll(paths);
  if (!status.ok()) {
    lock.lock();
    last_failure_ = status;
    ++failures_;
  }
  return status;
}

// Syncing the whole file system takes one wait for any number of files, but also waits for what other programs have
// written to it. So a few files are synced one by one.
absl::Status Syncer::SyncAll(const std::set<std::filesystem::path>& paths) const {
  constexpr size_t kMostOneByOne = 16;
  if (paths.size() > kMostOneByOne) {
    POSECAST_ASSIGN(const std::shared_ptr<File> folder, File::Open(folder_, O_RDONLY));
    return folder->SyncFileSystem();
  }
  for (const std::filesystem::path& path : paths) {
    const absl::StatusOr<std::shared_ptr<File>> file = File::Open(path, O_RDONLY);
    if (std::error_code error; !file.ok() && !exists(path, error) && !error) continue;  // It has been removed since.
    POSECAST_TRY(file.ok() ? (*file)->Sync() : file.status());
  }
  return absl::OkStatus();
}

absl::Status Syncer::last_failure() const {
  const std::lock_guard lock(mutex_);
  return last_failure_;
}

}  // namespace posecast
