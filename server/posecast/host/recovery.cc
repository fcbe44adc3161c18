#include "posecast/host/recovery.h"

#include <algorithm>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/log/log_player.h"

namespace posecast {
namespace {

using NumberedFile = WorldFolder::NumberedFile;

// Puts the file's path in front of an error's message.
absl::Status PrefixWithFile(const std::filesystem::path& file, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", file.string(), std::string(status.message()))};
}

// Returns the words that follow "world NAME" in the warning about a replay that differed from its journal.
std::string_view DescribeDifference(ReplayDifference::Cause cause) {
  if (cause == ReplayDifference::Cause::kCorrectedRule)
    return "ran its journal by rules that have been corrected since";
  return cause == ReplayDifference::Cause::kOtherAssets ? "ran its journal on other assets"
                                                        : "ran differently from its journal";
}

// Where and why the reading of a journal stopped.
struct JournalEnd {
  size_t bytes = 0;        // How many bytes are intact. The record that seals a journal is not counted.
  bool is_sealed = false;  // Whether the journal ends with a seal, a record which says that the next journal follows.
  absl::Status damage;     // The error that stopped the reading. A last record that is cut short is not an error.
};

// Calls `apply` with each intact record of a journal. Damage is reported in the result, and not as a failure.
absl::StatusOr<JournalEnd> ReadJournal(const std::filesystem::path& file,
                                       absl::FunctionRef<absl::Status(const v1::JournalRecord&)> apply) {
  // The server may have been killed before it had made the file, or written to it.
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) return JournalEnd();
  POSECAST_ASSIGN(const std::string bytes, ReadWhole(file));
  if (bytes.size() < FileHeader(FileKind::kJournal).size()) return JournalEnd();

  absl::StatusOr<RecordReader> reader = RecordReader::Open(FileKind::kJournal, bytes);
  if (absl::IsDataLoss(reader.status())) return JournalEnd{.damage = reader.status()};
  POSECAST_TRY(reader.status());
  for (JournalEnd end;;) {
    end.bytes = reader->end();
    wire::MessageArena arena;
    auto& record = arena.Make<v1::JournalRecord>();
    const absl::StatusOr<bool> has_record = reader->Next(record);
    end.damage = has_record.status();
    if (!has_record.value_or(false)) return end;
    POSECAST_TRY(apply(record));
    end.is_sealed = !record.notes().empty() && record.notes().rbegin()->sealed();
    if (end.is_sealed) return end;
  }
}

// The result of loading one checkpoint and replaying its journals.
struct ReplayedWorld {
  std::shared_ptr<HostedWorld> world;
  Journal::Position position;
  absl::Status damage;                         // The damage that was found in the last journal, if any.
  std::optional<ReplayDifference> difference;  // Set if the replay diverged from what the journal recorded.
};

// Makes `replayed.world` from a checkpoint file, and records the editions that the file names.
absl::Status LoadCheckpoint(const std::string& name, const std::filesystem::path& file,
                            const std::shared_ptr<ServerContext>& context, ReplayedWorld& replayed) {
  POSECAST_ASSIGN(const std::string bytes, ReadWhole(file));
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  POSECAST_TRY(ReadSingleRecord(FileKind::kCheckpoint, bytes, checkpoint));
  POSECAST_ASSIGN(replayed.world, HostedWorld::FromCheckpoint(name, checkpoint, context));
  AddEditionsIn(checkpoint, replayed.position.editions);
  replayed.position.earlier_editions = {checkpoint.earlier_editions().begin(), checkpoint.earlier_editions().end()};
  return absl::OkStatus();
}

// Loads a checkpoint, and replays its journals up to the first that is not sealed. Changes no file.
absl::StatusOr<ReplayedWorld> ReplayFrom(const NumberedFile& checkpoint, const std::string& name,
                                         const WorldFolder& folder, const std::shared_ptr<ServerContext>& context) {
  ReplayedWorld replayed;
  POSECAST_TRY(PrefixWithFile(checkpoint.path, LoadCheckpoint(name, checkpoint.path, context, replayed)));
  Journal::Position& position = replayed.position;
  position.checkpoint = checkpoint.number;
  position.is_draft = checkpoint.path == folder.draft(checkpoint.number);

  LogPlayer player;
  const auto apply = [&](const v1::JournalRecord& record) {
    for (const v1::LogEntry& entry : record.entries()) AddEditionsIn(entry, position.editions);
    return replayed.world->persistence().Replay(record, player);
  };
  for (position.journal = checkpoint.number;; ++position.journal) {
    const std::filesystem::path file = folder.journal(position.journal);
    const absl::StatusOr<JournalEnd> end = ReadJournal(file, apply);
    POSECAST_TRY(PrefixWithFile(file, end.status()));
    if (end->is_sealed) continue;
    position.journal_bytes = end->bytes;
    replayed.damage = PrefixWithFile(file, end->damage);
    replayed.difference = player.difference();
    return replayed;
  }
}

// Finishes the recovery of a replayed world. Moves the unusable files to the `damaged` folder, decides whether the
// world's clients may resume their streams, and reopens its journal. `rejection` says why a newer checkpoint could not
// be used, if one could not.
absl::Status RepairAndResume(ReplayedWorld replayed, const absl::Status& rejection, std::span<const NumberedFile> files,
                             const std::string& name, const WorldFolder& folder) {
  Journal::Position& position = replayed.position;
  const bool is_whole = folder.is_whole();
  const WorldFolder::End end{position.journal, std::max(position.journal_bytes, FileHeader(FileKind::kJournal).size())};
  const bool is_short = !replayed.damage.ok() || files.front().number > position.journal || end < folder.synced_end();
  // A power cut leaves files that end early, so a short journal counts as damage only if the folder is marked as
  // complete (see WorldFolder::is_whole).
  const bool is_damaged = !rejection.ok() || (is_whole && is_short);
  // If the server is killed during this repair, the next start must still know that ticks were lost.
  if (is_short) folder.MarkBroken();
  for (const auto& [number, file] : files) {
    const bool is_checkpoint = file == folder.checkpoint(number);
    if (is_checkpoint && number < position.checkpoint)
      position.earlier_checkpoint = std::max(position.earlier_checkpoint, number);
    if (is_damaged && (number > position.journal || (number > position.checkpoint && file != folder.journal(number))))
      POSECAST_TRY(folder.Quarantine(file, /*keeps_original=*/false));
  }
  if (is_damaged && !replayed.damage.ok())
    POSECAST_TRY(folder.Quarantine(folder.journal(position.journal), /*keeps_original=*/true));
  if (is_damaged) {
    const absl::Status& cause = rejection.ok() ? replayed.damage : rejection;
    spdlog::error("world {} is brought back from checkpoint {}, and what could not be used is kept in {}: {}", name,
                  position.checkpoint, folder.damaged().string(),
                  cause.ok() ? "a journal is missing or cut short" : std::string(cause.message()));
  }

  const bool prevents_resuming = !is_whole || is_short || replayed.difference;
  if (prevents_resuming) {
    spdlog::warn("world {} {}, so its clients get it as a new one", name,
                 replayed.difference ? DescribeDifference(replayed.difference->cause) : "may have lost its last ticks");
  }
  replayed.world->persistence().ResumeJournal(position, prevents_resuming);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<HostedWorld>> RecoverWorld(const std::string& name,
                                                          const std::shared_ptr<ServerContext>& context) {
  POSECAST_ASSERT(context->state != nullptr);
  const WorldFolder folder = context->state->FolderOf(name);
  POSECAST_ASSIGN(const std::vector<NumberedFile> files, folder.List());
  absl::Status rejection;  // Why the newest checkpoint that was tried could not be used.
  uint64_t failed_number = 0;
  absl::Status draft_failure;  // A crash often damages a draft (an unsynced checkpoint), so that is no rejection.
  for (const NumberedFile& file : files) {
    const bool is_draft = file.path == folder.draft(file.number);
    if (!is_draft && file.path != folder.checkpoint(file.number)) continue;
    const absl::StatusOr<ReplayedWorld> replayed = ReplayFrom(file, name, folder, context);
    if (replayed.ok()) {
      // Falling back on this checkpoint may lose ticks. That is acceptable only if the newer one is damaged, since an
      // operator can fix the other causes: a missing pack, or a file that a later release wrote.
      if (replayed->position.journal < failed_number && !absl::IsDataLoss(rejection)) break;
      POSECAST_TRY(RepairAndResume(*replayed, rejection, files, name, folder));
      return replayed->world;
    }
    if (is_draft && absl::IsDataLoss(replayed.status())) {
      draft_failure = replayed.status();
    } else if (rejection.ok()) {
      rejection = replayed.status();
      failed_number = file.number;
    }
  }
  if (rejection.ok() && folder.is_whole()) rejection = draft_failure;
  POSECAST_TRY(rejection);
  if (folder.is_whole()) return absl::DataLossError(fmt::format("{} has no checkpoint", folder.path().string()));
  if (!files.empty()) spdlog::warn("world {} was never saved whole, or was being deleted, and is gone", name);
  return nullptr;
}

}  // namespace posecast
