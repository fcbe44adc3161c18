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

  absl::Status disk;
  absl::Status opened = SyncAll(paths, disk);

  lock.lock();
  if (!opened.ok()) unsynced_.insert(paths.begin(), paths.end());
  if (!disk.ok()) {
    last_failure_ = {disk, first_unsynced_round_};
    ++failures_;
    return disk;
  }
  if (opened.ok()) first_unsynced_round_ = round_;
  return opened;
}

// Syncing the whole file system takes one wait for any number of files, but also waits for what other programs have
// written to it. So a few files are synced one by one.
absl::Status Syncer::SyncAll(const std::set<std::filesystem::path>& paths, absl::Status& disk) const {
  constexpr size_t kMostOneByOne = 16;
  if (paths.size() > kMostOneByOne) {
    POSECAST_ASSIGN(const std::shared_ptr<File> folder, File::Open(folder_, O_RDONLY));
    disk = folder->SyncFileSystem();
    return absl::OkStatus();
  }
  for (const std::filesystem::path& path : paths) {
    const absl::StatusOr<std::shared_ptr<File>> file = File::Open(path, O_RDONLY);
    if (std::error_code error; !file.ok() && !exists(path, error) && !error) continue;  // It has been removed since.
    POSECAST_TRY(file.status());
    disk.Update((*file)->Sync());
  }
  return absl::OkStatus();
}

Syncer::Failure Syncer::last_failure() const {
  const std::lock_guard lock(mutex_);
  return last_failure_;
}

}  // namespace posecast
