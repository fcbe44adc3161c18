#include "posecast/host/state/journal.h"

#include <fcntl.h>

#include <ranges>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/field_prefix.h"
#include "posecast/messages/message_arena.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

constexpr std::chrono::seconds kRetryInterval{1};
// Once a journal has this many bytes that could not be written, the world is checkpointed, which supersedes them. If it
// cannot be checkpointed, they are dropped once there are four times as many.
constexpr size_t kMaxUnwrittenBytes = size_t{16} << 20;

// Appends `part` to the serialized message `record`, as field number `field`. So a record grows without ever
// existing as an object.
void AppendField(int field, const google::protobuf::MessageLite& part, std::string& record) {
  const size_t size = part.ByteSizeLong();
  wire::AppendFieldPrefix(field, size, record);
  record.resize(record.size() + size);
  std::ignore = part.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(record.data() + record.size() - size));
}

}  // namespace

Journal::Journal(const std::string& world_name, StateFolder& state, Metrics& metrics, double checkpoint_seconds)
    : world_name_(world_name),
      state_(state),
      folder_(state.FolderOf(world_name)),
      metrics_(metrics),
      checkpoint_interval_(checkpoint_seconds) {}

absl::StatusOr<std::string> EncodeCheckpointFile(const v1::Checkpoint& checkpoint) {
  if (checkpoint.ByteSizeLong() > INT32_MAX)
    return absl::ResourceExhaustedError("the checkpoint would be over the limit of 2 GiB");
  return SingleRecordFile(FileKind::kCheckpoint, checkpoint);
}

void Journal::Resume(const Position& position) {
  POSECAST_ASSERT(number_ == 0 && position.checkpoint <= position.journal);
  folder_.KeepOnly(position.earlier_checkpoint != 0 ? position.earlier_checkpoint : position.checkpoint,
                   position.journal);
  promoted_ = position.is_draft ? position.earlier_checkpoint : position.checkpoint;
  draft_ = position.checkpoint;
  if (position.is_draft) state_.syncer().MarkDirty(folder_.draft(position.checkpoint));
  if (position.earlier_checkpoint != 0) editions_[position.earlier_checkpoint] = position.earlier_editions;
  editions_[position.checkpoint] = position.editions;

  number_ = position.journal;
  BeginFile(position.journal_bytes);
  is_empty_ = position.checkpoint == number_ && position.journal_bytes <= FileHeader(FileKind::kJournal).size();
}

void Journal::BeginFile(size_t bytes) {
  file_ = nullptr;
  written_bytes_ = bytes;
  unwritten_ = bytes == 0 ? FileHeader(FileKind::kJournal) : "";
  unwritten_.shrink_to_fit();
  Flush();
}

absl::Status Journal::TryToWrite() {
  if (file_ == nullptr) {
    if (lacks_checkpoint_) POSECAST_TRY(folder_.Create());
    POSECAST_ASSIGN(file_, File::Open(folder_.journal(number_), O_WRONLY | O_CREAT | O_APPEND));
    POSECAST_TRY(file_->Truncate(written_bytes_));
    state_.syncer().MarkDirty(folder_.path());
    dirty_round_ = 0;
  }
  POSECAST_TRY(file_->Write(unwritten_));
  if (const uint64_t round = state_.syncer().round(); std::exchange(dirty_round_, round) != round)
    state_.syncer().MarkDirty(folder_.journal(number_));
  return absl::OkStatus();
}

void Journal::Flush() {
  write_failure_ = TryToWrite();
  if (write_failure_.ok()) {
    metrics_.CountJournalBytes(unwritten_.size());
    written_bytes_ += unwritten_.size();
    unwritten_.clear();
  } else {
    file_ = nullptr;
    UpdateStatus();
  }
}

void Journal::Checkpoint(CheckpointWriter writer, bool must_wait) {
  WaitForCheckpoint();
  if (number_ > 0) {
    v1::JournalNote seal;
    seal.set_sealed(true);
    Add(seal);
    Commit();
  }

  // If the present journal still has no checkpoint to start from, it cannot be replayed, so its number is used again.
  const bool is_chained = number_ > 0 && is_written();
  if (!lacks_checkpoint_) ++number_;
  lacks_checkpoint_ = !is_chained;
  loss_ = absl::OkStatus();
  checkpoint_writer_ = std::move(writer);
  checkpointed_at_ = Clock::now();
  is_empty_ = true;
  BeginFile(0);
  StartCheckpoint(must_wait);
}

void Journal::StartCheckpoint(bool must_wait) {
  POSECAST_ASSERT(checkpoint_writer_ != nullptr && !pending_checkpoint_.valid());
  const auto task = std::make_shared<std::packaged_task<absl::Status()>>(
      [this, write = checkpoint_writer_, number = number_] { return WriteCheckpoint(write, number); });
  pending_checkpoint_ = task->get_future();
  if (!must_wait && state_.checkpoint_thread().Post([task] { (*task)(); })) return;
  (*task)();
  WaitForCheckpoint();
}

absl::Status Journal::WriteCheckpoint(const CheckpointWriter& writer, uint64_t number) {
  const Clock::time_point start = Clock::now();
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  writer(checkpoint);
  Editions own;
  AddEditionsIn(checkpoint, own);
  Editions earlier;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [file_number, editions] : editions_) {
      if (file_number >= promoted_ && file_number < number) earlier.insert(editions.begin(), editions.end());
    }
    editions_[number].merge(own);
  }
  checkpoint.mutable_earlier_editions()->Add(earlier.begin(), earlier.end());

  POSECAST_ASSIGN(const std::string bytes, EncodeCheckpointFile(checkpoint));
  POSECAST_TRY(folder_.WriteDraft(number, bytes));
  draft_ = number;
  metrics_.CountCheckpoint(std::chrono::duration<double>(Clock::now() - start).count());
  return absl::OkStatus();
}

void Journal::WaitForCheckpoint() {
  if (!pending_checkpoint_.valid()) return;
  checkpoint_failure_ = pending_checkpoint_.get();
  pending_checkpoint_ = {};
  if (checkpoint_failure_.ok()) {
    checkpoint_writer_ = nullptr;
    lacks_checkpoint_ = false;
    if (number_ > sync_failure_number_) sync_failure_ = absl::OkStatus();
  }
  UpdateStatus();
}

void Journal::Maintain(bool must_retry) {
  if (const uint64_t failures = state_.syncer().failures(); std::exchange(seen_sync_failures_, failures) != failures) {
    const auto [failure, first_round] = state_.syncer().last_failure();
    std::unique_lock lock(mutex_);
    if (dirty_round_ >= first_round || draft_ > promoted_) {
      sync_failure_ = failure;
      sync_failure_number_ = number_;
    }
    lock.unlock();
    UpdateStatus();
  }
  if (pending_checkpoint_.valid() &&
      (must_retry || pending_checkpoint_.wait_for(Clock::duration(0)) == std::future_status::ready))
    WaitForCheckpoint();
  if (!must_retry && Clock::now() < retried_at_ + kRetryInterval) return;
  retried_at_ = Clock::now();
  if (!write_failure_.ok() && loss_.ok()) Flush();
  if (checkpoint_writer_ && !pending_checkpoint_.valid()) StartCheckpoint(must_retry);
  UpdateStatus();
}

void Journal::UpdateStatus() {
  if (!is_complete()) {
    folder_.MarkBroken();
    is_marked_whole_ = false;
  } else if (!is_marked_whole_) {
    // If the mark cannot be written, no tick is lost, but after a kill the world's clients could not resume.
    is_marked_whole_ = folder_.MarkWhole().ok();
  }

  absl::Status status = loss_;
  status.Update(write_failure_);
  status.Update(sync_failure_);
  status.Update(checkpoint_failure_);
  const std::lock_guard lock(mutex_);
  if (status.ok() && !is_complete()) return;  // A checkpoint that will repair the files is under way.
  if (status.ok() && !status_.ok()) spdlog::info("world {} is being saved again", world_name_);
  if (!status.ok() && status_.ok())
    spdlog::error("world {} runs on, but is not being saved: {}", world_name_, std::string(status.message()));
  status_ = status;
}

void Journal::Add(const v1::LogEntry& entry) {
  if (!loss_.ok()) return;
  AppendField(v1::JournalRecord::kEntriesFieldNumber, entry, record_);
  Editions named;
  AddEditionsIn(entry, named);
  if (named.empty()) return;
  const std::lock_guard lock(mutex_);
  editions_[number_].merge(named);
}

void Journal::Add(const v1::JournalNote& note) {
  if (loss_.ok()) AppendField(v1::JournalRecord::kNotesFieldNumber, note, record_);
}

void Journal::Commit() {
  if (record_.empty()) return;
  AppendRecord(record_, unwritten_);
  record_.clear();
  is_empty_ = false;
  if (write_failure_.ok()) return Flush();
  if (unwritten_.size() > 4 * kMaxUnwrittenBytes) {
    loss_ = write_failure_;
    unwritten_ = std::string();
  }
}

bool Journal::is_checkpoint_due() const {
  const std::chrono::duration<double> age = Clock::now() - checkpointed_at_;
  if (pending_checkpoint_.valid()) return false;
  if (!loss_.ok() || unwritten_.size() > kMaxUnwrittenBytes) return age >= kRetryInterval;
  const bool has_failed_sync = !sync_failure_.ok() && sync_failure_number_ == number_;
  // While syncs fail, no draft can replace the earlier files, so more drafts would only fill the disk.
  return (has_failed_sync ? age >= kRetryInterval : !is_empty_ && age >= checkpoint_interval_) &&
         state_.syncer().status().ok();
}

void Journal::MarkSynced() {
  // If the mark cannot be written, the only harm is that clients cannot resume after the machine has restarted.
  if (is_complete()) folder_.MarkSynced({number_, written_bytes_}).IgnoreError();
}

absl::Status Journal::SyncAndPromote(Syncer& syncer, std::span<Journal* const> journals) {
  // A draft that is finished during the sync may not be covered by it, so the numbers are read first.
  std::vector<std::pair<Journal*, uint64_t>> drafts;
  drafts.reserve(journals.size());
  for (Journal* journal : journals) drafts.emplace_back(journal, journal->draft_.load());
  POSECAST_TRY(syncer.Sync());
  for (const auto& [journal, draft] : drafts) journal->Promote(draft);
  return absl::OkStatus();
}

void Journal::Promote(uint64_t number) {
  const std::lock_guard promotion_lock(promotion_mutex_);
  if (is_disowned_ || number <= promoted_ || !folder_.PromoteDraft(number).ok()) return;
  const uint64_t earlier = promoted_;
  folder_.KeepOnly(earlier, UINT64_MAX);
  const std::lock_guard lock(mutex_);
  promoted_ = number;
  editions_.erase(editions_.begin(), editions_.lower_bound(earlier));
}

void Journal::Disown() {
  const std::lock_guard promotion_lock(promotion_mutex_);
  is_disowned_ = true;
}

void Journal::AddEditionsTo(Editions& editions) const {
  const std::lock_guard lock(mutex_);
  for (const Editions& named : editions_ | std::views::values) editions.insert(named.begin(), named.end());
}

absl::Status Journal::status() const {
  const std::lock_guard lock(mutex_);
  return status_.ok() ? state_.syncer().status() : status_;
}

}  // namespace posecast
