// Keeps a pack of each edition on disk, so that saved worlds and logs still load after the assets have changed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include <absl/status/status.h>

#include "posecast/folder/edition.h"

namespace posecast {

// Writes, finds and loads the packs of editions in a set of folders. Each pack is named after its edition's number. It
// is not thread-safe: the caller must serialize calls.
class EditionPacks {
 public:
  // Returns the numbers of the editions that have a pack in the folder.
  static std::set<uint64_t> List(const std::filesystem::path& folder);
  // Writes the edition's pack into the folder, unless it is there already.
  static absl::Status Write(const Edition& edition, const std::filesystem::path& folder);
  // Removes an edition's pack from the folder, and ignores any failure.
  static void Remove(uint64_t edition, const std::filesystem::path& folder);

  // Adds a folder for Load to look in.
  void SearchIn(const std::filesystem::path& folder) { searched_.push_back(folder); }
  // Adds a folder for Load to look in and for WriteEverywhere to write to, and writes the pack of `newest` there.
  absl::Status KeepIn(const std::filesystem::path& folder, const Edition& newest);

  // Writes the edition's pack into each folder that was given to KeepIn. It stops at the first failure.
  absl::Status WriteEverywhere(const Edition& edition) const;
  // Loads the edition numbered `edition` from the first folder that has a valid pack of it, or returns nothing.
  std::optional<Edition> Load(uint64_t edition) const;

 private:
  std::vector<std::filesystem::path> searched_;  // The folders that Load looks in.
  std::vector<std::filesystem::path> written_;   // The folders that WriteEverywhere writes to.
};

}  // namespace posecast
