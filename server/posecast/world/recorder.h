#pragma once

#include <filesystem>
#include <fstream>
#include <memory>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"

namespace posecast::v1 {
class LogEntry;
}

namespace posecast {

// Writes a world's log. After a failure it writes no more, and the world goes on.
class Recorder {
 public:
  static absl::StatusOr<std::unique_ptr<Recorder>> Open(const std::filesystem::path& file,
                                                        const graph::Catalog& catalog);

  // A tick's entries are handed to the system together, at its end.
  void Add(const v1::LogEntry& entry);
  const absl::Status& status() const { return status_; }

 private:
  Recorder(const std::filesystem::path& file, const graph::Catalog& catalog)
      : file_(file), out_(file, std::ios::binary), archive_(catalog.archive().shared_from_this()) {}

  std::filesystem::path file_;
  std::ofstream out_;
  std::shared_ptr<const graph::Archive> archive_;
  size_t graphs_written_ = 0;
  std::string waiting_;
  absl::Status status_;
};

}  // namespace posecast
