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
absl::Status MakeFolder(const std::filesystem::path& folder);

}  // namespace posecast
