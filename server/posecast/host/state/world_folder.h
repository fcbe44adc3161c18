// The names of one world's files in the state folder, and the operations on them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/host/state/syncer.h"

namespace posecast {

// One world's folder. The saved world is checkpoint N with journal N applied to it. If that journal's last record marks
// it as *sealed*, then journal N + 1 follows, and so on.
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
  // Returns the file that records that the world has been exported. While that file exists, the world must not run on
  // this server.
  std::filesystem::path departure() const { return path_ / "departure"; }
  // Returns the subfolder that keeps the files that recovery could not use, until the world is deleted.
  std::filesystem::path damaged() const { return path_ / "damaged"; }

  // Returns the checkpoints, drafts and journals, with the highest number first.
  absl::StatusOr<std::vector<NumberedFile>> List() const;

  // Creates the folder, unless it exists.
  absl::Status Create() const;
  // Writes `bytes` as the draft of checkpoint `number`, and marks the file for the next sync.
  absl::Status WriteDraft(uint64_t number, std::string_view bytes) const;
  // Renames a draft to a checkpoint. The draft must have been synced.
  absl::Status PromoteDraft(uint64_t number) const;
  // Removes the checkpoints, drafts and journals whose numbers are below `first` or above `last`.
  void KeepOnly(uint64_t first, uint64_t last) const;
  // Removes every checkpoint, draft and journal, and the mark (see is_whole()). departure() and damaged() stay.
  void RemoveSavedWorld() const;
  // Moves `file` into damaged(), or copies it there if `keeps_original` is true.
  absl::Status Quarantine(const std::filesystem::path& file, bool keeps_original) const;
  // Removes the folder with all that is in it.
  absl::Status Remove() const;

  // The *mark* is a small file which says that the folder is *whole*: its files hold every change that any client was
  // told of.

  // Returns whether the folder has a valid mark. It has one after the process was killed, but not after a failed
  // write, nor after the machine went down while the server was running.
  bool is_whole() const;
  // Marks the folder as whole until the machine restarts, since the files may be only in the page cache.
  absl::Status MarkWhole() const;
  // Marks the folder as whole permanently, and records `end` in the mark. All files must have been synced already.
  absl::Status MarkSynced(End end) const;
  // Returns the end that MarkSynced() recorded, or zeros if the folder has no such mark.
  End synced_end() const;
  // Removes the mark, so that the folder no longer counts as whole. This works even when the disk is full.
  void MarkBroken() const;

 private:
  // Returns the path of the file in this folder whose name is `number` followed by `suffix`.
  std::filesystem::path Numbered(uint64_t number, const char* suffix) const {
    return path_ / (std::to_string(number) + suffix);
  }
  // Returns the path of the mark file. See is_whole().
  std::filesystem::path mark() const { return path_ / "whole"; }
  // Replaces the mark file's contents with `text`, and adds the file to the next sync.
  absl::Status WriteMark(const std::string& text) const;

  std::filesystem::path path_;
  Syncer* syncer_;
};

}  // namespace posecast
