#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace posecast::studio {

// The folder that the studio has open. Files are named by their paths in it, and no name leads out of it.
class Project {
 public:
  static constexpr size_t kMaxFiles = 10'000;

  struct Entry {
    std::string name;
    uint64_t stamp = 0;  // See StampOf.
  };

  struct Change {
    std::string name;
    std::string bytes;
    uint64_t replaces = 0;  // The Hash of the bytes that the file must still have: 0 if it is new.
  };

  explicit Project(std::filesystem::path canonical_folder) : folder_(std::move(canonical_folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  // Of a rig, a graph or a layout, which need not exist.
  absl::StatusOr<std::filesystem::path> PathOf(const std::string& name) const;
  std::string NameOf(const std::filesystem::path& path) const;

  // Those, and the models.
  absl::StatusOr<std::vector<Entry>> List() const;
  absl::StatusOr<std::string> Read(const std::string& name) const;
  // Each is written in full before any takes its file's place. Aborted, if someone else has changed one.
  absl::Status Save(std::span<const Change> changes);

 private:
  absl::StatusOr<std::filesystem::path> CheckChange(const Change& change) const;

  std::filesystem::path folder_;
  std::mutex saving_;
};

}  // namespace posecast::studio
