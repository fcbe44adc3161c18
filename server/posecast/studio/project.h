// Lists, reads and saves the files of the folder that the studio has open.
#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::studio {

// The folder that the studio has open. A file's name is its path relative to the folder, and a name that resolves to a
// path outside the folder is refused. Any number of threads may use it at once.
class Project {
 public:
  static constexpr size_t kMaxFiles = 10'000;

  // Describes one file in the folder.
  struct Entry {
    std::string name;
    uint64_t stamp = 0;  // The file's StampOf, which changes when the file does.
  };

  // Describes one file to save.
  struct Change {
    std::string name;
    std::string bytes;
    uint64_t expected_hash = 0;  // The Hash of the bytes that the file must still have on disk. It is 0 for a new file.
  };

  explicit Project(std::filesystem::path canonical_folder) : folder_(std::move(canonical_folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  // Returns the absolute path of the rig, graph or layout file `name`, which need not exist. Fails for any other kind
  // of file.
  absl::StatusOr<std::filesystem::path> PathOf(const std::string& name) const;
  // Returns the name of the file at `path`. It is the inverse of PathOf.
  std::string NameOf(const std::filesystem::path& path) const;

  // Lists the rig, graph, layout and model files, including those in subfolders.
  absl::StatusOr<std::vector<Entry>> List() const;
  absl::StatusOr<std::string> Read(const std::string& name) const;
  // Saves the files. All of them are written in full before any replaces its old version. Fails with kAborted if
  // someone else has changed one of them.
  absl::Status Save(std::span<const Change> changes);

 private:
  // Checks that `change` can be saved: it is not too large, and its file is writable and unchanged on disk. Returns the
  // path to write, with symlinks resolved.
  absl::StatusOr<std::filesystem::path> CheckChange(const Change& change) const;

  std::filesystem::path folder_;
  std::mutex saving_;  // Lets only one Save run at a time.
};

}  // namespace posecast::studio
