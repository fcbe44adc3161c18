#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// An open file or folder. Errors name it, and say what the system said.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<std::shared_ptr<File>> Open(const std::filesystem::path& path, int flags);

  File(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Once this returns, the bytes outlive the process; and after Sync, the machine.
  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;
  // Syncs every file of the file system that this one is on.
  absl::Status SyncFileSystem() const;
  absl::Status Truncate(size_t bytes) const;
  // False if another has it. It is let go when this closes, however the process ends.
  absl::StatusOr<bool> TryLock() const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

// Makes the names in a folder outlive a power cut.
absl::Status SyncFolder(const std::filesystem::path& folder);
// WriteAtomically, and then that.
absl::Status WriteDurably(const std::filesystem::path& file, std::string_view bytes);
absl::Status RemoveDurably(const std::filesystem::path& file);

// These do not wait for the disk. A kill can leave a part of the first's bytes, but only all or none of the second's.
absl::Status WriteFile(const std::filesystem::path& file, std::string_view bytes);
absl::Status ReplaceFile(const std::filesystem::path& file, std::string_view bytes);
absl::Status RenameFile(const std::filesystem::path& from, const std::filesystem::path& to);
absl::Status MakeFolder(const std::filesystem::path& folder);

}  // namespace posecast
