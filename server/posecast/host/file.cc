#include "posecast/host/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>

#include "posecast/wire/files.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

absl::Status Cannot(std::string_view verb, const std::filesystem::path& path,
                    std::error_code error = {errno, std::generic_category()}) {
  return absl::FailedPreconditionError(fmt::format("cannot {} {}: {}", verb, path.string(), error.message()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<File>> File::Open(const std::filesystem::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return Cannot("open", path);
  return std::make_shared<File>(path, descriptor);
}

File::~File() { close(descriptor_); }

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return Cannot("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const { return fsync(descriptor_) == 0 ? absl::OkStatus() : Cannot("write", path_); }

absl::Status File::Truncate(size_t bytes) const {
  return ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0 ? absl::OkStatus() : Cannot("write", path_);
}

absl::StatusOr<bool> File::TryLock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return Cannot("lock", path_);
}

absl::Status SyncFolder(const std::filesystem::path& folder) {
  POSECAST_ASSIGN(const std::shared_ptr<File> opened, File::Open(folder, O_RDONLY | O_DIRECTORY));
  return opened->Sync();
}

absl::Status WriteDurably(const std::filesystem::path& file, std::string_view bytes) {
  POSECAST_TRY(WriteAtomically(file, bytes));
  return SyncFolder(file.parent_path());
}

absl::Status RemoveDurably(const std::filesystem::path& file) {
  std::error_code error;
  const bool was_there = std::filesystem::remove(file, error);
  if (error) return Cannot("remove", file, error);
  return was_there ? SyncFolder(file.parent_path()) : absl::OkStatus();
}

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool is_new = std::filesystem::create_directories(folder, error);
  if (error) return Cannot("make", folder, error);
  return is_new ? SyncFolder(folder / "..") : absl::OkStatus();
}

}  // namespace posecast
