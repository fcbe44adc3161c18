// File operations with exact control over what is on the disk when, which the state folder depends on.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// Owns the descriptor of an open file or folder. Each error names the path and gives the system's reason.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<std::shared_ptr<File>> Open(const std::filesystem::path& path, int flags);

  File(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Writes all of the bytes. Once this returns, they survive a crash of the process, but not yet a power cut.
  absl::Status Write(std::string_view bytes) const;
  // Waits until what has been written to this file is on the disk.
  absl::Status Sync() const;
  // Waits until all writes to this file's whole file system are on the disk, as syncfs(2) does.
  absl::Status SyncFileSystem() const;
  // Sets the file's size to `bytes`.
  absl::Status Truncate(size_t bytes) const;
  // Takes an exclusive lock, and returns false if someone else has it. The lock is released when the file is closed,
  // however the process ends.
  absl::StatusOr<bool> TryLock() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

// The following wait for the disk, so that their effect survives a power cut.

// Syncs a folder's directory entries, after files have been created, renamed or removed in it.
absl::Status SyncFolder(const std::filesystem::path& folder);
// Replaces the file atomically, and syncs its folder.
absl::Status WriteDurably(const std::filesystem::path& file, std::string_view bytes);
// Removes the file if it exists, and syncs its folder.
absl::Status RemoveDurably(const std::filesystem::path& file);

// The following do not wait for the disk.

// Writes the file in place, and removes it if the write fails. If the process is killed, the file may be left partly
// written.
absl::Status WriteFile(const std::filesystem::path& file, std::string_view bytes);
// Writes a temporary file and renames it, so that a kill leaves either the old contents or all of the new.
absl::Status ReplaceFile(const std::filesystem::path& file, std::string_view bytes);
absl::Status RenameFile(const std::filesystem::path& from, const std::filesystem::path& to);
// Creates the folder and any missing parents. It is no error if the folder exists.
absl::Status MakeFolder(const std::filesystem::path& folder);

}  // namespace posecast
