#include "posecast/host/state/world_folder.h"

#include <algorithm>
#include <fstream>
#include <ranges>
#include <sstream>

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/host/file.h"

namespace posecast {
namespace {

namespace fs = std::filesystem;

// The first word of a mark that MarkSynced() has written.
constexpr const char* kSynced = "synced";

// Returns the kernel's boot id, which changes each time the machine restarts.
std::string BootId() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

}  // namespace

absl::StatusOr<std::vector<WorldFolder::NumberedFile>> WorldFolder::List() const {
  std::vector<NumberedFile> files;
  std::error_code error;
  for (fs::directory_iterator entry(path_, error), end; !error && entry != end; entry.increment(error)) {
    // The number ends at the first dot, because drafts that the first release wrote have two suffixes.
    const std::string name = entry->path().filename();
    if (uint64_t number = 0; absl::SimpleAtoi(name.substr(0, name.find('.')), &number))
      files.push_back({number, entry->path()});
  }
  if (error) return absl::FailedPreconditionError("cannot read " + path_.string() + ": " + error.message());
  std::ranges::sort(files, std::greater(), &NumberedFile::number);
  return files;
}

absl::Status WorldFolder::Create() const {
  POSECAST_TRY(MakeFolder(path_));
  syncer_->MarkDirty(path_.parent_path());
  return absl::OkStatus();
}

absl::Status WorldFolder::WriteDraft(uint64_t number, std::string_view bytes) const {
  POSECAST_TRY(WriteFile(draft(number), bytes));
  syncer_->MarkDirty(draft(number));
  syncer_->MarkDirty(path_);
  return absl::OkStatus();
}

absl::Status WorldFolder::PromoteDraft(uint64_t number) const {
  POSECAST_TRY(RenameFile(draft(number), checkpoint(number)));
  syncer_->MarkDirty(path_);
  return absl::OkStatus();
}

void WorldFolder::KeepOnly(uint64_t first, uint64_t last) const {
  const std::vector<NumberedFile> files = List().value_or(std::vector<NumberedFile>());
  // Checkpoints are removed before journals. If the server is killed in between, a journal without its checkpoint is
  // harmless, whereas a checkpoint without its journal would bring back an old state.
  for (const bool removes_journals : {false, true}) {
    for (const auto& [number, file] : std::views::reverse(files)) {
      std::error_code ignored;
      if ((number < first || number > last) && (file == journal(number)) == removes_journals) fs::remove(file, ignored);
    }
  }
}

void WorldFolder::RemoveSavedWorld() const {
  // The mark goes first, since recovery reports a marked folder without a checkpoint as a world that has been lost.
  MarkBroken();
  KeepOnly(1, 0);  // No number is in this range.
}

absl::Status WorldFolder::Quarantine(const fs::path& file, bool keeps_original) const {
  POSECAST_TRY(MakeFolder(damaged()));
  if (!keeps_original) return RenameFile(file, damaged() / file.filename());
  POSECAST_ASSIGN(const std::string bytes, ReadWhole(file));
  return WriteFile(damaged() / file.filename(), bytes);
}

absl::Status WorldFolder::Remove() const {
  RemoveSavedWorld();
  std::error_code error;
  fs::remove_all(path_, error);
  if (error) return absl::FailedPreconditionError("cannot remove " + path_.string() + ": " + error.message());
  syncer_->MarkDirty(path_.parent_path());
  return absl::OkStatus();
}

bool WorldFolder::is_whole() const {
  const std::string mark_text = ReadWhole(mark()).value_or("");
  return mark_text.starts_with(kSynced) || (!mark_text.empty() && mark_text == BootId());
}

absl::Status WorldFolder::MarkWhole() const { return WriteMark(BootId()); }

absl::Status WorldFolder::MarkSynced(End end) const {
  return WriteMark(fmt::format("{} {} {}", kSynced, end.journal, end.bytes));
}

WorldFolder::End WorldFolder::synced_end() const {
  std::string word;
  End end;
  std::istringstream(ReadWhole(mark()).value_or("")) >> word >> end.journal >> end.bytes;
  return end;
}

absl::Status WorldFolder::WriteMark(const std::string& text) const {
  POSECAST_TRY(ReplaceFile(mark(), text));
  syncer_->MarkDirty(mark());
  syncer_->MarkDirty(path_);
  return absl::OkStatus();
}

void WorldFolder::MarkBroken() const {
  std::error_code ignored;
  fs::remove(mark(), ignored);
}

}  // namespace posecast
