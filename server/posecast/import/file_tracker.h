// Decides which files a Loader may read, and records a stamp (a hash that detects changes) for each file read.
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
  // The contents of an editor's unsaved files, by canonical path. They are read in place of the files on disk.
  using UnsavedFiles = std::map<std::filesystem::path, std::string>;

  // Forbids reading outside the canonical folder `sandbox`, and reads `unsaved` in place of the files on disk.
  void Confine(std::filesystem::path sandbox, UnsavedFiles unsaved);
  // Lets models refer to buffers and images anywhere under `folder`. See Loader::SetAssetFolder.
  void SetAssetFolder(const std::filesystem::path& folder);

  // Returns the folders from which the models of the rig file `rig` may read buffers and images.
  ModelAccess AccessFor(const std::filesystem::path& rig) const;
  // Returns the editor's unsaved contents of the file at `path`, or null if it has none.
  const std::string* FindUnsaved(const std::filesystem::path& path) const;
  // Whether the file exists or is unsaved. A file outside the sandbox counts as existing, so that loading it reports
  // the real cause.
  bool Exists(const std::filesystem::path& path) const;

  // Records the stamp of a file that is about to be read, or fails if the file is outside the sandbox.
  absl::Status NoteRead(const std::filesystem::path& path);
  // Like the overload above, but a failure is reported at `named_at`, where another file names `path`, and returns
  // false.
  bool NoteRead(const std::filesystem::path& path, Diagnostics& diagnostics, const Source& named_at);
  // Records `stamps` as if those files had been read. This is for rigs that are reused from an earlier loader.
  void AddStamps(const Stamps& stamps) { stamps_.insert(stamps.begin(), stamps.end()); }

  // Returns the stamp of each file, from when it was first read.
  const Stamps& stamps() const { return stamps_; }
  // Returns the stamps of the files that were read since the last call, and clears that list.
  Stamps TakeRecentStamps();
  // Whether every file in `stamps` still has its recorded stamp. An unsaved file is judged by its unsaved contents.
  bool AreUnchanged(const Stamps& stamps) const;

 private:
  // Returns a hash of the file's unsaved contents if it has any, and otherwise its stamp on disk.
  uint64_t CurrentStamp(const std::filesystem::path& path) const;
  // Fails if `path` is outside the sandbox.
  absl::Status CheckMayRead(const std::filesystem::path& path) const;

  std::optional<std::filesystem::path> sandbox_;  // Absent until Confine is called.
  UnsavedFiles unsaved_;
  std::filesystem::path asset_folder_;
  Stamps stamps_;
  Stamps recent_stamps_;  // The files read since the last TakeRecentStamps().
};

}  // namespace posecast
