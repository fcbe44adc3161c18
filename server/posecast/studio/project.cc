#include "posecast/studio/project.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <random>

#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/edition.h"
#include "posecast/host/file.h"
#include "posecast/import/file_stamps.h"
#include "posecast/import/files.h"

namespace posecast::studio {
namespace {

// Returns whether `path` is a kind of file that the studio edits: a graph, a rig or a layout.
bool IsDocument(const std::filesystem::path& path) {
  return HasSuffix(path, kGraphSuffix) || HasSuffix(path, kRigSuffix) || HasSuffix(path, ".layout.json");
}

// Replaces a file atomically. Write puts the new bytes in a hidden temporary file beside it, and Commit renames that
// over the file. Without a Commit, the destructor removes the temporary file.
class PendingWrite {
 public:
  explicit PendingWrite(std::filesystem::path file)
      : file_(std::move(file)),
        temporary_(file_.parent_path() / fmt::format(".posecast-{:x}", std::random_device()())) {}
  PendingWrite(const PendingWrite&) = delete;
  PendingWrite& operator=(const PendingWrite&) = delete;
  ~PendingWrite() { unlink(temporary_.c_str()); }

  // Writes the hidden file and syncs it. It gets the permissions of the file that it will replace.
  absl::Status Write(std::string_view bytes) const {
    POSECAST_ASSIGN(const std::shared_ptr<File> draft, File::Open(temporary_, O_WRONLY | O_CREAT | O_EXCL));
    std::error_code ignored;
    if (const auto old = status(file_, ignored); exists(old)) permissions(temporary_, old.permissions(), ignored);
    POSECAST_TRY(draft->Write(bytes));
    return draft->Sync();
  }

  absl::Status Commit() const {
    std::error_code error;
    rename(temporary_, file_, error);
    if (error)
      return absl::FailedPreconditionError(fmt::format("cannot write {}: {}", file_.string(), error.message()));
    return SyncFolder(file_.parent_path());
  }

 private:
  std::filesystem::path file_;
  std::filesystem::path temporary_;
};

}  // namespace

absl::StatusOr<std::filesystem::path> Project::PathOf(const std::string& name) const {
  const std::filesystem::path path = folder_ / name;
  if (name.find('\0') != std::string::npos || !IsDocument(path))
    return absl::InvalidArgumentError(Quoted(name) + " is not a .graph.json, .rig.json or .layout.json file");
  if (!IsInside(path, folder_)) return absl::PermissionDeniedError(Quoted(name) + " is outside the studio's folder");
  return path.lexically_normal();
}

std::string Project::NameOf(const std::filesystem::path& path) const {
  return path.lexically_normal().lexically_relative(folder_).generic_string();
}

absl::StatusOr<std::vector<Project::Entry>> Project::List() const {
  Diagnostics diagnostics;
  std::vector<Entry> entries;
  for (const std::filesystem::path& file : FindFiles(folder_, "", diagnostics)) {
    std::error_code ignored;
    if (!(IsDocument(file) || IsModelFile(file)) || !IsInside(file, folder_) || !is_regular_file(file, ignored))
      continue;
    if (entries.size() == kMaxFiles) {
      return absl::ResourceExhaustedError(fmt::format(
          "the folder has more than the limit of {} graphs, rigs and models; open a part of it", kMaxFiles));
    }
    entries.push_back({NameOf(file), StampOf(file)});
  }
  POSECAST_TRY(diagnostics.status());
  return entries;
}

absl::StatusOr<std::string> Project::Read(const std::string& name) const {
  POSECAST_ASSIGN(const std::filesystem::path path, PathOf(name));
  std::error_code error;
  if (const uintmax_t size = file_size(path, error); !error && size > kMaxJsonBytes)
    return absl::InvalidArgumentError(fmt::format("the file is larger than the limit of {} MiB", kMaxJsonBytes >> 20));
  return ReadWhole(path);
}

absl::StatusOr<std::filesystem::path> Project::CheckChange(const Change& change) const {
  POSECAST_ASSIGN(const std::filesystem::path path, PathOf(change.name));
  const std::string name = Quoted(change.name);
  if (change.bytes.size() > kMaxJsonBytes)
    return absl::InvalidArgumentError(fmt::format("{} would be over the limit of {} MiB", name, kMaxJsonBytes >> 20));
  const absl::StatusOr<std::string> old = Read(change.name);
  if (!old.ok() && !absl::IsNotFound(old.status())) return old.status();
  if (Hash(old.value_or("")) != change.expected_hash) return absl::AbortedError(name + " has changed on disk");

  // A rename would replace a read-only file, but that flag is how version control marks a file that is not checked out.
  using enum std::filesystem::perms;
  std::error_code error;
  const bool has_write_bit = (status(path, error).permissions() & (owner_write | group_write | others_write)) != none;
  if (old.ok() && (!has_write_bit || access(path.c_str(), W_OK) != 0))
    return absl::FailedPreconditionError(name + " is read-only");
  // The write goes to a link's target, so that the link stays a link.
  return weakly_canonical(path, error);
}

absl::Status Project::Save(std::span<const Change> changes) {
  const std::lock_guard lock(saving_);
  std::deque<PendingWrite> writes;
  for (const Change& change : changes) {
    POSECAST_ASSIGN(const std::filesystem::path path, CheckChange(change));
    POSECAST_TRY(writes.emplace_back(path).Write(change.bytes));
  }
  for (const PendingWrite& pending : writes) POSECAST_TRY(pending.Commit());
  return absl::OkStatus();
}

}  // namespace posecast::studio
