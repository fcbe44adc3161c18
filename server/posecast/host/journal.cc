#include "posecast/host/journal.h"

#include <fcntl.h>

#include <array>
#include <utility>

#include <google/protobuf/io/coded_stream.h>
#include <spdlog/spdlog.h>

#include "posecast/rig/records.h"
#include "posecast/v1/state.pb.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

constexpr std::chrono::seconds kRetryInterval{2};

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

void Journal::Continue(uint64_t checkpoint, uint64_t number, size_t bytes) {
  folder_.KeepOnly(checkpoint, number);
  number_ = number;
  is_empty_ = checkpoint == number && bytes <= HeaderOf(FileKind::kJournal).size();
  Open(bytes);
}

void Journal::Open(size_t bytes) {
  const absl::Status status = [&] {
    POSECAST_ASSIGN(const std::shared_ptr<File> file,
                    File::Open(folder_.journal(number_), O_WRONLY | O_CREAT | O_APPEND));
    POSECAST_TRY(file->Truncate(bytes));
    if (bytes == 0) POSECAST_TRY(file->Write(HeaderOf(FileKind::kJournal)));
    const std::lock_guard lock(mutex_);
    file_ = file;
    return absl::OkStatus();
  }();
  if (!status.ok()) Fail(number_, status);
}

void Journal::Checkpoint(Checkpointer checkpointer, bool must_wait) {
  Wait();
  v1::JournalNote seal;
  seal.set_sealed(true);
  Add(seal);
  Commit();
  const bool is_chained = is_writing();
  const std::shared_ptr<File> sealed = file_;
  {
    const std::lock_guard lock(mutex_);
    ++number_;
  }
  // If this fails, so does what follows.
  if (!is_chained) MakeFolder(folder_.path()).IgnoreError();
  Open(0);
  is_empty_ = true;
  checkpointed_at_ = Clock::now();

  const auto task = std::make_shared<std::packaged_task<void()>>(
      [this, write = std::move(checkpointer), number = number_, is_chained, sealed] {
        // It has the last second, until the checkpoint does.
        if (is_chained) sealed->Sync().IgnoreError();
        WriteCheckpoint(write, number, is_chained);
      });
  checkpoint_ = task->get_future();
  if (must_wait || !state_.checkpointer().Post([task] { (*task)(); })) (*task)();
}

void Journal::WriteCheckpoint(const Checkpointer& checkpointer, uint64_t number, bool is_chained) {
  const Clock::time_point start = Clock::now();
  const absl::StatusOr<std::string> bytes = failed_number_ < number ? checkpointer() : status();
  const absl::Status written = bytes.ok() ? WriteDurably(folder_.checkpoint(number), *bytes) : bytes.status();
  if (!written.ok()) {
    Fail(number, written);
    std::error_code ignored;
    if (!is_chained) std::filesystem::remove(folder_.journal(number), ignored);
    return;
  }
  folder_.KeepOnly(number, UINT64_MAX);
  metrics_.CountCheckpoint(std::chrono::duration<double>(Clock::now() - start).count());
  if (is_chained) return;

  const absl::Status marked = folder_.MarkWhole(false);
  if (!marked.ok()) return Fail(number, marked);
  const std::lock_guard lock(mutex_);
  if (failed_number_ >= number) return folder_.MarkBroken();
  if (!std::exchange(status_, absl::OkStatus()).ok()) spdlog::info("world {} is being saved again", world_);
}

void Journal::Fail(uint64_t number, const absl::Status& why) {
  const std::lock_guard lock(mutex_);
  // A journal that was begun since does not stand without this one, until its checkpoint is written.
  failed_number_ = std::max(number, number_);
  folder_.MarkBroken();
  if (std::exchange(status_, why).ok())
    spdlog::error("world {} runs on, but is not being saved: {}", world_, std::string(why.message()));
}

void Journal::Add(const v1::LogEntry& entry) {
  if (is_writing()) AppendField(v1::JournalRecord::kEntriesFieldNumber, entry, record_);
}

void Journal::Add(const v1::JournalNote& note) {
  if (is_writing()) AppendField(v1::JournalRecord::kNotesFieldNumber, note, record_);
}

void Journal::Commit() {
  if (!record_.empty() && is_writing()) {
    bytes_.clear();
    AppendRecord(record_, bytes_);
    const absl::Status written = file_->Write(bytes_);
    written.ok() ? metrics_.CountJournal(bytes_.size()) : Fail(number_, written);
    is_empty_ = false;
    must_sync_ = true;
  }
  record_.clear();
}

bool Journal::is_checkpoint_due() const {
  const std::chrono::duration<double> age = Clock::now() - checkpointed_at_;
  return (is_writing() ? !is_empty_ && age >= interval_ : age >= kRetryInterval) &&
         (!checkpoint_.valid() || checkpoint_.wait_for(Clock::duration(0)) == std::future_status::ready);
}

void Journal::MarkWhole() {
  if (!is_writing()) return;
  if (const absl::Status marked = folder_.MarkWhole(false); !marked.ok()) Fail(number_, marked);
}

void Journal::Sync() {
  if (!must_sync_.exchange(false)) return;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<File> file = file_;
  const uint64_t number = number_;
  lock.unlock();
  if (const absl::Status synced = file->Sync(); !synced.ok()) Fail(number, synced);
}

void Journal::Close() {
  Wait();
  must_sync_ = is_writing();
  Sync();
  // Without the mark, its clients only start afresh.
  if (is_writing()) folder_.MarkWhole(true).IgnoreError();
}

void Journal::Wait() {
  if (checkpoint_.valid()) checkpoint_.wait();
}

absl::Status Journal::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

}  // namespace posecast
