#include "posecast/host/world_folder.h"

#include <fstream>
#include <map>

#include <absl/strings/numbers.h>

#include "posecast/host/file.h"
#include "posecast/wire/files.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSynced = "synced";

std::string BootId() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

// By number, which is 0 for those that have none, such as drafts that a crash has left.
absl::StatusOr<std::multimap<uint64_t, fs::path>> NumberedFiles(const fs::path& folder) {
  std::multimap<uint64_t, fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    uint64_t number = 0;
    files.emplace(absl::SimpleAtoi(entry->path().stem().string(), &number) ? number : 0, entry->path());
  }
  if (error) return absl::FailedPreconditionError("cannot read " + folder.string() + ": " + error.message());
  return files;
}

}  // namespace

absl::StatusOr<std::optional<uint64_t>> WorldFolder::NewestCheckpoint() const {
  POSECAST_ASSIGN(const auto files, NumberedFiles(path_));
  std::optional<uint64_t> newest;
  for (const auto& [number, file] : files) {
    if (file == checkpoint(number)) newest = number;
  }
  return newest;
}

void WorldFolder::KeepOnly(uint64_t first, uint64_t last) const {
  const auto files = NumberedFiles(path_);
  if (!files.ok()) return;
  // A journal without its checkpoint is harmless, and not the other way round.
  for (const bool of_checkpoints : {true, false}) {
    for (const auto& [number, file] : *files) {
      const bool is_kept = (number >= first && number <= last) || file == mark() || file == departure();
      std::error_code ignored;
      if (!is_kept && (file == checkpoint(number)) == of_checkpoints) fs::remove(file, ignored);
    }
  }
}

absl::Status WorldFolder::Remove() const {
  KeepNone();
  std::error_code error;
  fs::remove_all(path_, error);
  if (error) return absl::FailedPreconditionError("cannot remove " + path_.string() + ": " + error.message());
  return SyncFolder(path_.parent_path());
}

bool WorldFolder::is_whole() const {
  const std::string mark_text = ReadWhole(mark()).value_or("");
  return mark_text == kSynced || (!mark_text.empty() && mark_text == BootId());
}

absl::Status WorldFolder::MarkWhole(bool is_synced) const {
  return WriteDurably(mark(), is_synced ? kSynced : BootId());
}

void WorldFolder::MarkBroken() const {
  std::error_code ignored;
  fs::remove(mark(), ignored);
}

}  // namespace posecast
