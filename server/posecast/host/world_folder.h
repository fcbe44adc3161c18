#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/host/syncer.h"

namespace posecast {

// One world's files. The world is as checkpoint N has it, and then journal N, N + 1 and so on, for as long as each is
// sealed. No call waits for the disk: each leaves that to the syncer.
class WorldFolder {
 public:
  WorldFolder(std::filesystem::path path, Syncer& syncer) : path_(std::move(path)), syncer_(&syncer) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint(uint64_t number) const { return Numbered(number, ".checkpoint"); }
  // A checkpoint has this name until it is known to be on the disk. A crash may leave a draft that is cut short.
  std::filesystem::path draft(uint64_t number) const { return Numbered(number, ".draft"); }
  std::filesystem::path journal(uint64_t number) const { return Numbered(number, ".journal"); }
  // While this is there, the world is not.
  std::filesystem::path departure() const { return path_ / "departure"; }
  // Files that could not be used are moved here, and stay until the world is deleted.
  std::filesystem::path damaged() const { return path_ / "damaged"; }

  struct NumberedFile {
    uint64_t number;
    std::filesystem::path path;
  };
  // Returns its checkpoints, drafts and journals, the newest first.
  absl::StatusOr<std::vector<NumberedFile>> List() const;

  absl::Status Make() const;
  absl::Status WriteDraft(uint64_t number, std::string_view bytes) const;
  absl::Status PromoteDraft(uint64_t number) const;
  // Removes the checkpoints, drafts and journals of all other numbers.
  void KeepOnly(uint64_t first, uint64_t last) const;
  // The mark goes first. A folder with the mark and no checkpoint is taken for a world that has lost its checkpoint.
  void KeepNone() const {
    MarkBroken();
    KeepOnly(1, 0);
  }
  absl::Status SetAside(const std::filesystem::path& file, bool keeps_original) const;
  absl::Status Remove() const;

  // Whether the files have all that anyone was told. They do after the process was killed, but perhaps not after the
  // machine was, nor after a write failed.
  bool is_whole() const;
  // Says so for as long as this machine runs.
  absl::Status MarkWhole() const;
  // Says so for good, once all is on the disk, and notes where the last journal ends.
  struct End {
    uint64_t journal = 0;
    size_t bytes = 0;

    auto operator<=>(const End&) const = default;
  };
  absl::Status MarkSynced(End end) const;
  // Returns zeros unless the folder has been marked as synced.
  End synced_end() const;
  // This needs no room on the disk.
  void MarkBroken() const;

 private:
  std::filesystem::path Numbered(uint64_t number, const char* suffix) const {
    return path_ / (std::to_string(number) + suffix);
  }
  std::filesystem::path mark() const { return path_ / "whole"; }
  absl::Status WriteMark(const std::string& text) const;

  std::filesystem::path path_;
  Syncer* syncer_;
};

}  // namespace posecast
