#include "posecast/host/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// Returns an error such as "cannot open PATH: REASON". The reason is errno unless another is given.
absl::Status FileError(std::string_view verb, const std::filesystem::path& path,
                       std::error_code error = {errno, std::generic_category()}) {
  return absl::FailedPreconditionError(fmt::format("cannot {} {}: {}", verb, path.string(), error.message()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<File>> File::Open(const std::filesystem::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return FileError("open", path);
  return std::make_shared<File>(path, descriptor);
}

File::~File() { close(descriptor_); }

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return FileError("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const { return fsync(descriptor_) == 0 ? absl::OkStatus() : FileError("write", path_); }

absl::Status File::SyncFileSystem() const {
  return syncfs(descriptor_) == 0 ? absl::OkStatus() : FileError("write", path_);
}

absl::Status File::Truncate(size_t bytes) const {
  return ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0 ? absl::OkStatus() : FileError("write", path_);
}

absl::StatusOr<bool> File::TryLock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return FileError("lock", path_);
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
  if (error) return FileError("remove", file, error);
  return was_there ? SyncFolder(file.parent_path()) : absl::OkStatus();
}

absl::Status WriteFile(const std::filesystem::path& file, std::string_view bytes) {
  POSECAST_ASSIGN(const std::shared_ptr<File> opened, File::Open(file, O_WRONLY | O_CREAT | O_TRUNC));
  absl::Status written = opened->Write(bytes);
  if (std::error_code ignored; !written.ok()) std::filesystem::remove(file, ignored);
  return written;
}

absl::Status ReplaceFile(const std::filesystem::path& file, std::string_view bytes) {
  const std::filesystem::path next = file.string() + ".new";
  POSECAST_TRY(WriteFile(next, bytes));
  return RenameFile(next, file);
}

absl::Status RenameFile(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  return error ? FileError("write", to, error) : absl::OkStatus();
}

absl::Status MakeFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? FileError("make", folder, error) : absl::OkStatus();
}

}  // namespace posecast
