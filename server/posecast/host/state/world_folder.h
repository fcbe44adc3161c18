// The names of one world's files in the state folder, and the operations on them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/host/state/syncer.h"

namespace posecast {

// One world's folder. The saved world is checkpoint N with journal N applied to it. If that journal is *sealed*, which
// its last record says, then journal N + 1 follows, and so on.
//
// No method waits for the disk; syncing is left to the Syncer. An instance holds only a path, so any thread may use it.
class WorldFolder {
 public:
  // A checkpoint, a draft or a journal.
  struct NumberedFile {
    uint64_t number;
    std::filesystem::path path;
  };

  // Where a world's last journal ends.
  struct End {
    uint64_t journal = 0;  // The journal's number.
    size_t bytes = 0;      // The journal's size.

    auto operator<=>(const End&) const = default;
  };

  WorldFolder(std::filesystem::path path, Syncer& syncer) : path_(std::move(path)), syncer_(&syncer) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint(uint64_t number) const { return Numbered(number, ".checkpoint"); }
  // A checkpoint is a *draft* until it is known to be on the disk. A crash may leave a draft that is cut short.
  std::filesystem::path draft(uint64_t number) const { return Numbered(number, ".draft"); }
  std::filesystem::path journal(uint64_t number) const { return Numbered(number, ".journal"); }
  // This file records that the world has been exported. While it exists, the world must not run on this server.
  std::filesystem::path departure() const { return path_ / "departure"; }
  // Files that recovery could not use are kept in this folder, until the world is deleted.
  std::filesystem::path damaged() const { return path_ / "damaged"; }

  // Returns the checkpoints, drafts and journals, with the highest number first.
  absl::StatusOr<std::vector<NumberedFile>> List() const;

  // Creates the folder, unless it exists.
  absl::Status Create() const;
  absl::Status WriteDraft(uint64_t number, std::string_view bytes) const;
  // Renames a draft to a checkpoint. The draft must have been synced.
  absl::Status PromoteDraft(uint64_t number) const;
  // Removes the checkpoints, drafts and journals whose numbers are below `first` or above `last`.
  void KeepOnly(uint64_t first, uint64_t last) const;
  // Removes the mark and every checkpoint, draft and journal. The departure and the damaged files stay.
  void RemoveSavedWorld() const;
  // Moves a file into damaged(), or with `keeps_original` copies it there.
  absl::Status Quarantine(const std::filesystem::path& file, bool keeps_original) const;
  // Removes the folder with all that is in it.
  absl::Status Remove() const;

  // The *mark* is a small file which says that the folder is *whole*: its files have all that any client was told.

  // Returns whether the folder has a valid mark. It has one after the process was killed, but not after a failed
  // write, nor after the machine went down while the server was running.
  bool is_whole() const;
  // Writes a mark that is valid until the machine restarts, since the files may be only in the system's cache.
  absl::Status MarkWhole() const;
  // Writes a mark that is valid for good, and records `end` in it. Everything must be on the disk already.
  absl::Status MarkSynced(End end) const;
  // Returns the end that MarkSynced() recorded, or zeros if the folder has no such mark.
  End synced_end() const;
  // Removes the mark. This works even when the disk is full.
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
