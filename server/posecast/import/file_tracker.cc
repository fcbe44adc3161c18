#include "posecast/import/file_tracker.h"

#include <algorithm>
#include <utility>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/import/message_file.h"

namespace posecast {

std::filesystem::path CanonicalPathOf(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path canonical = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : canonical;
}

void FileTracker::Confine(std::filesystem::path sandbox, UnsavedFiles unsaved) {
  sandbox_ = std::move(sandbox);
  unsaved_ = std::move(unsaved);
}

void FileTracker::SetAssetFolder(const std::filesystem::path& folder) {
  asset_folder_ = folder.empty() ? folder : CanonicalPathOf(folder);
}

ModelAccess FileTracker::AccessFor(const std::filesystem::path& rig) const {
  if (sandbox_) return {*sandbox_, *sandbox_};
  return asset_folder_.empty() ? ModelAccess::Around(rig) : ModelAccess{asset_folder_};
}

const std::string* FileTracker::FindUnsaved(const std::filesystem::path& path) const {
  if (unsaved_.empty()) return nullptr;
  const auto found = unsaved_.find(CanonicalPathOf(path));
  return found != unsaved_.end() ? &found->second : nullptr;
}

bool FileTracker::Exists(const std::filesystem::path& path) const {
  std::error_code error;
  return !CheckMayRead(path).ok() || FindUnsaved(path) != nullptr || std::filesystem::exists(path, error);
}

absl::Status FileTracker::NoteRead(const std::filesystem::path& path) {
  POSECAST_TRY(CheckMayRead(path));
  recent_stamps_.insert(*stamps_.try_emplace(path, CurrentStamp(path)).first);
  return absl::OkStatus();
}

bool FileTracker::NoteRead(const std::filesystem::path& path, Diagnostics& diagnostics, const Source& named_at) {
  const absl::Status status = NoteRead(path);
  if (!status.ok()) ReportFileError(path, status, named_at, diagnostics);
  return status.ok();
}

Stamps FileTracker::TakeRecentStamps() { return std::exchange(recent_stamps_, {}); }

bool FileTracker::AreUnchanged(const Stamps& stamps) const {
  return std::ranges::all_of(stamps, [this](const auto& entry) { return CurrentStamp(entry.first) == entry.second; });
}

uint64_t FileTracker::CurrentStamp(const std::filesystem::path& path) const {
  const std::string* unsaved = FindUnsaved(path);
  return unsaved != nullptr ? Digest().AddText(*unsaved).value() : StampOf(path);
}

absl::Status FileTracker::CheckMayRead(const std::filesystem::path& path) const {
  return sandbox_ ? CheckInsideSandbox(path, *sandbox_) : absl::OkStatus();
}

}  // namespace posecast
