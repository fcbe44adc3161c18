// The file that World::Record writes, and that Replay reads.
#pragma once

#include <filesystem>
#include <fstream>
#include <memory>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"

namespace posecast::v1 {
class LogEntry;
}

namespace posecast::world_internal {

// Appends a world's log entries to a file, on the world's thread. After a failure it writes no more, and the world runs
// on without it.
class LogFile {
 public:
  // Creates the file, which must not exist yet.
  static absl::StatusOr<std::unique_ptr<LogFile>> Create(const std::filesystem::path& file,
                                                         const graph::Catalog& catalog);

  // Appends an entry, after any graphs that clients have added as text since the last one. Entries are buffered, and
  // flushed to the operating system together at the end of each tick.
  void Add(const v1::LogEntry& entry);
  // Returns the error that has stopped the log, or OK.
  const absl::Status& status() const { return status_; }

 private:
  LogFile(const std::filesystem::path& file, const graph::Catalog& catalog)
      : file_(file), out_(file, std::ios::binary), archive_(catalog.archive().shared_from_this()) {}

  std::filesystem::path file_;
  std::ofstream out_;
  std::shared_ptr<const graph::Archive> archive_;  // The source of the graphs that clients have added as text.
  size_t graphs_written_ = 0;                      // How many of those graphs have been written to the log.
  std::string buffer_;                             // The serialized entries that have not been flushed yet.
  absl::Status status_;
};

}  // namespace posecast::world_internal
