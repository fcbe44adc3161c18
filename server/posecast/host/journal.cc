#include "posecast/host/journal.h"

#include <fcntl.h>

#include <array>
#include <ranges>
#include <utility>

#include <google/protobuf/io/coded_stream.h>
#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

constexpr std::chrono::seconds kRetryInterval{1};
// Once a journal has this many bytes that could not be written, the world is checkpointed, which makes them needless.
// If it cannot be checkpointed, they are dropped once there are four times as many.
constexpr size_t kMostUnwrittenBytes = size_t{16} << 20;

// A message is its fields one after another, so a record can grow without ever being an object.
void AppendField(int field, const google::protobuf::MessageLite& part, std::string& record) {
  constexpr int kLengthDelimited = 2;
  const size_t size = part.ByteSizeLong();
  std::array<uint8_t, 11> prefix = {static_cast<uint8_t>(field << 3 | kLengthDelimited)};
  record.append(prefix.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(size, &prefix[1]));
  record.resize(record.size() + size);
  std::ignore = part.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(record.data() + record.size() - size));
}

}  // namespace

Journal::Journal(const std::string& world, StateFolder& state, Metrics& metrics, double checkpoint_seconds)
    : world_(world), state_(state), folder_(state.OfWorld(world)), metrics_(metrics), interval_(checkpoint_seconds) {}

absl::StatusOr<std::string> FileOf(const v1::Checkpoint& checkpoint) {
  if (checkpoint.ByteSizeLong() > INT32_MAX)
    return absl::ResourceExhaustedError("the checkpoint would be over the limit of 2 GiB");
  return FileOf(FileKind::kCheckpoint, checkpoint);
}

void Journal::Continue(const Position& position) {
  folder_.KeepOnly(position.earlier_checkpoint != 0 ? position.earlier_checkpoint : position.checkpoint,
                   position.journal);
  promoted_ = position.is_draft ? position.earlier_checkpoint : position.checkpoint;
  draft_ = position.checkpoint;
  if (position.is_draft) state_.syncer().Note(folder_.draft(position.checkpoint));
  if (position.earlier_checkpoint != 0) editions_[position.earlier_checkpoint] = position.earlier_editions;
  editions_[position.checkpoint] = position.editions;

  number_ = position.journal;
  BeginFile(position.journal_bytes);
  is_empty_ = position.checkpoint == number_ && position.journal_bytes <= HeaderOf(FileKind::kJournal).size();
}

// Goes on with the present number's file, after so many of its bytes.
void Journal::BeginFile(size_t bytes) {
  file_ = nullptr;
  written_bytes_ = bytes;
  unwritten_ = bytes == 0 ? HeaderOf(FileKind::kJournal) : "";
  unwritten_.shrink_to_fit();
  WriteUnwritten();
}

absl::Status Journal::TryToWrite() {
  if (file_ == nullptr) {
    if (lacks_checkpoint_) POSECAST_TRY(folder_.Make());
    POSECAST_ASSIGN(file_, File::Open(folder_.journal(number_), O_WRONLY | O_CREAT | O_APPEND));
    POSECAST_TRY(file_->Truncate(written_bytes_));
    state_.syncer().Note(folder_.path());
    noted_in_round_ = 0;
  }
  POSECAST_TRY(file_->Write(unwritten_));
  if (const uint64_t round = state_.syncer().round(); std::exchange(noted_in_round_, round) != round)
    state_.syncer().Note(folder_.journal(number_));
  return absl::OkStatus();
}

void Journal::WriteUnwritten() {
  write_failure_ = TryToWrite();
  if (write_failure_.ok()) {
    metrics_.CountJournal(unwritten_.size());
    written_bytes_ += unwritten_.size();
    unwritten_.clear();
  } else {
    file_ = nullptr;
    Report();
  }
}

void Journal::Checkpoint(Checkpointer checkpointer, bool must_wait) {
  Wait();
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
  checkpointer_ = std::move(checkpointer);
  checkpointed_at_ = Clock::now();
  is_empty_ = true;
  BeginFile(0);
  StartCheckpoint(must_wait);
}

void Journal::StartCheckpoint(bool must_wait) {
  const auto task = std::make_shared<std::packaged_task<absl::Status()>>(
      [this, write = checkpointer_, number = number_] { return WriteCheckpoint(write, number); });
  checkpoint_ = task->get_future();
  if (!must_wait && state_.checkpointer().Post([task] { (*task)(); })) return;
  (*task)();
  Wait();
}

absl::Status Journal::WriteCheckpoint(const Checkpointer& checkpointer, uint64_t number) {
  const Clock::time_point start = Clock::now();
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  checkpointer(checkpoint);
  Editions own;
  AddEditionsIn(checkpoint, own);
  Editions earlier;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [of, editions] : editions_) {
      if (of >= promoted_ && of < number) earlier.insert(editions.begin(), editions.end());
    }
    editions_[number].merge(own);
  }
  checkpoint.mutable_earlier_editions()->Add(earlier.begin(), earlier.end());

  POSECAST_ASSIGN(const std::string bytes, FileOf(checkpoint));
  POSECAST_TRY(folder_.WriteDraft(number, bytes));
  draft_ = number;
  metrics_.CountCheckpoint(std::chrono::duration<double>(Clock::now() - start).count());
  return absl::OkStatus();
}

void Journal::Wait() {
  if (!checkpoint_.valid()) return;
  checkpoint_failure_ = checkpoint_.get();
  checkpoint_ = {};
  if (checkpoint_failure_.ok()) {
    checkpointer_ = nullptr;
    lacks_checkpoint_ = false;
    if (number_ > doubted_number_) doubt_ = absl::OkStatus();
  }
  Report();
}

void Journal::Tend(bool must_retry) {
  if (const uint64_t failures = state_.syncer().failures(); std::exchange(sync_failures_, failures) != failures) {
    const auto [failure, first_round] = state_.syncer().last_failure();
    std::unique_lock lock(mutex_);
    if (noted_in_round_ >= first_round || draft_ > promoted_) {
      doubt_ = failure;
      doubted_number_ = number_;
    }
    lock.unlock();
    Report();
  }
  if (checkpoint_.valid() && (must_retry || checkpoint_.wait_for(Clock::duration(0)) == std::future_status::ready))
    Wait();
  if (!must_retry && Clock::now() < retried_at_ + kRetryInterval) return;
  retried_at_ = Clock::now();
  if (!write_failure_.ok() && loss_.ok()) WriteUnwritten();
  if (checkpointer_ && !checkpoint_.valid()) StartCheckpoint(must_retry);
  Report();
}

// Brings the folder's mark, the status and the log up to date.
void Journal::Report() {
  if (!is_complete()) {
    folder_.MarkBroken();
    is_marked_whole_ = false;
  } else if (!is_marked_whole_) {
    // Without the mark nothing is lost, but after a kill the world's clients would start afresh.
    is_marked_whole_ = folder_.MarkWhole().ok();
  }

  absl::Status status = loss_;
  status.Update(write_failure_);
  status.Update(doubt_);
  status.Update(checkpoint_failure_);
  const std::lock_guard lock(mutex_);
  if (status.ok() && !is_complete()) return;  // The checkpoint that will mend it is being written.
  if (status.ok() && !status_.ok()) spdlog::info("world {} is being saved again", world_);
  if (!status.ok() && status_.ok())
    spdlog::error("world {} runs on, but is not being saved: {}", world_, std::string(status.message()));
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
  if (write_failure_.ok()) return WriteUnwritten();
  if (unwritten_.size() > 4 * kMostUnwrittenBytes) {
    loss_ = write_failure_;
    unwritten_ = std::string();
  }
}

bool Journal::is_checkpoint_due() const {
  const std::chrono::duration<double> age = Clock::now() - checkpointed_at_;
  if (checkpoint_.valid()) return false;
  if (!loss_.ok() || unwritten_.size() > kMostUnwrittenBytes) return age >= kRetryInterval;
  const bool is_doubted = !doubt_.ok() && doubted_number_ == number_;
  // While syncs fail, no draft can replace the earlier files, so more drafts would only fill the disk.
  return (is_doubted ? age >= kRetryInterval : !is_empty_ && age >= interval_) && state_.syncer().status().ok();
}

void Journal::MarkSynced() {
  // Without the mark, its clients only start afresh after the machine has restarted.
  if (is_complete()) folder_.MarkSynced({number_, written_bytes_}).IgnoreError();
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
