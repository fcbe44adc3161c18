// Decides which files a Loader may read, and records the stamps of those that it does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <absl/status/status.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/file_stamps.h"
#include "posecast/import/formats/model_access.h"

namespace posecast {

// Returns the path by which a file is cached, which is the same however the file was named: absolute, and with links
// followed. The file need not exist.
std::filesystem::path CanonicalPathOf(const std::filesystem::path& path);

// A loader's view of the file system: the limits on what it reads, an editor's unsaved files, and what it has read.
// One thread at a time may use it.
class FileTracker {
 public:
  // The bytes that stand in for files on disk, by the files' canonical paths.
  using UnsavedFiles = std::map<std::filesystem::path, std::string>;

  // Forbids reading outside the canonical folder `sandbox`, and reads `unsaved` in place of the files on disk.
  void Confine(std::filesystem::path sandbox, UnsavedFiles unsaved);
  // See Loader::SetAssetFolder.
  void SetAssetFolder(const std::filesystem::path& folder);

  // Returns the limits on the files that the models of this rig may name.
  ModelAccess AccessFor(const std::filesystem::path& rig) const;
  // Returns the unsaved bytes that stand in for the file, or null.
  const std::string* FindUnsaved(const std::filesystem::path& path) const;
  // Whether the file exists or is unsaved. A file outside the sandbox counts as existing, so that loading it reports
  // the real cause.
  bool Exists(const std::filesystem::path& path) const;

  // Records the stamp of a file that is about to be read, or fails if the file is outside the sandbox.
  absl::Status NoteRead(const std::filesystem::path& path);
  // Does the same, but reports a failure at `named_at` and returns false.
  bool NoteRead(const std::filesystem::path& path, Diagnostics& diagnostics, const Source& named_at);
  // Records the stamps of files that an earlier loader read for this one.
  void AddStamps(const Stamps& stamps) { stamps_.insert(stamps.begin(), stamps.end()); }

  // Returns the stamp of each file, from when it was first read.
  const Stamps& stamps() const { return stamps_; }
  // Returns the stamps of the files that were read since the last call, and starts that list again.
  Stamps TakeRecentStamps();
  // Whether each of the files, or the unsaved bytes that stand in for it, still has that stamp.
  bool AreUnchanged(const Stamps& stamps) const;

 private:
  uint64_t CurrentStamp(const std::filesystem::path& path) const;
  absl::Status CheckMayRead(const std::filesystem::path& path) const;

  std::optional<std::filesystem::path> sandbox_;  // Absent until Confine is called.
  UnsavedFiles unsaved_;
  std::filesystem::path asset_folder_;
  Stamps stamps_;
  Stamps recent_stamps_;
};

}  // namespace posecast
