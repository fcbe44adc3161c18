// Records each call that changes a world, so that the calls can be replayed to give the same state.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/world/log/log_file.h"

namespace posecast::world_internal {

// A function that fills in the log's entry for one call.
using EntryWriter = absl::FunctionRef<void(v1::LogEntry& entry)>;

// Hands each entry to the world's log file and to its server's journal, if it has either. It runs on the world's
// thread.
class WorldLog {
 public:
  // Adds the entry that `write`, an EntryWriter, fills in. `write` is called only if there is a file or a journal, so a
  // world with neither pays nothing.
  void Add(const auto& write) {
    if (file_ != nullptr || journal_) Write(write);
  }
  // Does the same for a hit query. Only a log file that records queries gets it.
  void AddQuery(const auto& write) {
    if (records_queries_) Write(write);
  }

  // Creates a log file, which replaces any that was being written. The first entry added must be a `start` entry, which
  // holds a checkpoint.
  absl::Status OpenFile(const std::filesystem::path& file, const graph::Catalog& catalog, bool records_queries);
  // Returns the error that has stopped the log file, or OK.
  absl::Status file_status() const { return file_ != nullptr ? file_->status() : absl::OkStatus(); }
  // Sets a callback that receives every later entry, except for a log file's `start` entry and its queries.
  void SetJournal(std::function<void(const v1::LogEntry&)> journal) { journal_ = std::move(journal); }

 private:
  // The slow path of Add(): builds the entry, and passes it to the file and the journal.
  void Write(EntryWriter write);

  std::unique_ptr<LogFile> file_;
  bool records_queries_ = false;
  std::function<void(const v1::LogEntry&)> journal_;
};

}  // namespace posecast::world_internal
