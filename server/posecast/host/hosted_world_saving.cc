// A world's checkpoints, and bringing it back from them.

#include <future>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/host/hosted_world.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/rig/records.h"
#include "posecast/v1/state.pb.h"
#include "posecast/wire/files.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/message_arena.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

absl::Status InFile(const std::filesystem::path& file, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", file.string(), std::string(status.message()))};
}

std::string_view WhyItDiffered(ReplayDifference::Cause cause) {
  if (cause == ReplayDifference::Cause::kCorrectedRule)
    return "ran its journal by rules that have been corrected since";
  return cause == ReplayDifference::Cause::kOtherAssets ? "ran its journal on other assets"
                                                        : "ran differently from its journal";
}

struct JournalEnd {
  size_t bytes = 0;  // That are good.
  bool is_sealed = false;
};

// Unless the files are known to be whole, damage is where they end.
absl::StatusOr<JournalEnd> ReadJournal(const std::filesystem::path& file, bool is_whole,
                                       absl::FunctionRef<absl::Status(const v1::JournalRecord&)> apply) {
  // It may have been killed before it had made the file, or written to it.
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) return JournalEnd();
  POSECAST_ASSIGN(const std::string bytes, ReadWhole(file));
  if (bytes.size() < HeaderOf(FileKind::kJournal).size()) return JournalEnd();
  absl::StatusOr<RecordReader> reader = RecordReader::Open(FileKind::kJournal, bytes);
  if (absl::IsDataLoss(reader.status()) && !is_whole) return JournalEnd();
  POSECAST_TRY(InFile(file, reader.status()));

  for (JournalEnd end;;) {
    end.bytes = reader->end();
    wire::MessageArena arena;
    auto& record = arena.Make<v1::JournalRecord>();
    const absl::StatusOr<bool> has_record = reader->Next(record);
    if (is_whole) POSECAST_TRY(InFile(file, has_record.status()));
    if (!has_record.value_or(false)) return end;
    POSECAST_TRY(InFile(file, apply(record)));
    end.is_sealed = !record.notes().empty() && record.notes().rbegin()->sealed();
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<HostedWorld>> HostedWorld::From(const std::string& name,
                                                               const v1::Checkpoint& checkpoint,
                                                               std::shared_ptr<Commons> commons) {
  POSECAST_ASSIGN(std::unique_ptr<World> world,
                  LogPlayer::Begin(checkpoint.start(), commons->catalog.Get(), {.physics = MakePhysics()}));
  auto hosted = std::make_shared<HostedWorld>(name, std::move(world), std::move(commons));
  POSECAST_TRY(hosted->broadcast_.Load(checkpoint.broadcast()));
  hosted->passport_ = {checkpoint.passport().number(), checkpoint.passport().moves()};
  hosted->answers_.Load(checkpoint.answers());
  hosted->feed_.Load(checkpoint.feed());
  // Its follower knows the states already.
  if (hosted->feed_.wanted() == TickFeed::Detail::kAll) hosted->world_.Report();
  return hosted;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> HostedWorld::Recover(const std::string& name, uint64_t checkpoint,
                                                                  const std::shared_ptr<Commons>& commons) {
  const WorldFolder folder = commons->state->OfWorld(name);
  absl::StatusOr<std::shared_ptr<HostedWorld>> loaded = [&]() -> absl::StatusOr<std::shared_ptr<HostedWorld>> {
    POSECAST_ASSIGN(const std::string bytes, ReadWhole(folder.checkpoint(checkpoint)));
    wire::MessageArena arena;
    auto& message = arena.Make<v1::Checkpoint>();
    POSECAST_TRY(ReadOnlyRecord(FileKind::kCheckpoint, bytes, message));
    return From(name, message, commons);
  }();
  POSECAST_TRY(InFile(folder.checkpoint(checkpoint), loaded.status()));
  HostedWorld& hosted = **loaded;

  const bool is_whole = folder.is_whole();
  LogPlayer player;
  const auto apply = [&](const v1::JournalRecord& record) { return hosted.Redo(record, player); };
  uint64_t number = checkpoint - 1;
  JournalEnd end;
  do {
    POSECAST_ASSIGN(end, ReadJournal(folder.journal(++number), is_whole, apply));
  } while (end.is_sealed);

  hosted.OpenJournal();
  hosted.journal_->Continue(checkpoint, number, end.bytes);
  if (const std::optional<ReplayDifference>& difference = player.difference(); !is_whole || difference) {
    spdlog::warn("world {} {}, so its clients get it as a new one", name,
                 difference ? WhyItDiffered(difference->cause) : "may have lost its last ticks");
    hosted.ForgetClients();
  }
  hosted.journal_->MarkWhole();
  return loaded;
}

absl::Status HostedWorld::Redo(const v1::JournalRecord& record, LogPlayer& player) {
  for (const v1::LogEntry& entry : record.entries()) {
    POSECAST_TRY(player.Apply(entry, world_));
    if (!entry.has_end_tick()) continue;
    broadcast_.ExpectSubscribers();
    TellOfTick();
  }
  for (const v1::JournalNote& note : record.notes()) POSECAST_TRY(Redo(note));
  return absl::OkStatus();
}

absl::Status HostedWorld::Redo(const v1::JournalNote& note) {
  switch (note.kind_case()) {
    case v1::JournalNote::kAnswer:
      KeepAnswer({note.answer().call().caller(), note.answer().call().sequence()}, note.answer().response());
      break;
    case v1::JournalNote::kView:
      return SetView(note.view().subscriber(), wire::IfSet(note.view().has_rule(), wire::Read(note.view().rule())));
    case v1::JournalNote::kEjection:
      return Eject(note.ejection().subscriber(), "", note.ejection().seconds());
    case v1::JournalNote::kWorldId:
      broadcast_.StartAfreshIfRestored();
      broadcast_.SetWorldId(note.world_id());
      break;
    case v1::JournalNote::kFeedId:
      feed_.SetId(note.feed_id());
      break;
    case v1::JournalNote::kFollowing:
      feed_.Start(static_cast<TickFeed::Detail>(note.following()));
      break;
    case v1::JournalNote::kSealed:
      break;
    default:
      return absl::DataLossError("the journal has a note that this release does not know");
  }
  return absl::OkStatus();
}

// They may have seen ticks that it will now run differently.
void HostedWorld::ForgetClients() {
  broadcast_.SetWorldId(NewWorldId());
  feed_.SetId(NewWorldId());
  Note([this](v1::JournalNote& note) { note.set_feed_id(feed_.id()); });
  CommitWorldId();
}

void HostedWorld::OpenJournal() {
  journal_ = std::make_unique<Journal>(name_, *commons_->state, commons_->metrics, commons_->checkpoint_seconds);
  world_.SetJournal([this](const v1::LogEntry& entry) { journal_->Add(entry); });
}

absl::Status HostedWorld::StartJournal() {
  if (commons_->state == nullptr) return absl::OkStatus();
  OpenJournal();
  journal_->Checkpoint(Capture(false), true);
  return journal_->status();
}

void HostedWorld::SyncJournal() {
  if (journal_ != nullptr) journal_->Sync();
}

void HostedWorld::FinishJournal(Clock::time_point deadline) {
  if (journal_ == nullptr) return;
  // Commands can be checkpointed only through their tick. Its clients will get that when they are back.
  if (!is_stepped() && world_.has_waiting_commands() && Clock::now() < deadline) {
    world_.Step();
    journal_->Commit();
    Publish();
  }
  if (CanSave() && !journal_->is_empty() && Clock::now() < deadline) journal_->Checkpoint(Capture(false), true);
  journal_->Close();
}

Journal::Checkpointer HostedWorld::Capture(bool is_leaving) const {
  const auto small_parts = std::make_shared<v1::Checkpoint>();
  wire::Write(world_.options(), *small_parts->mutable_start()->mutable_options());
  small_parts->mutable_start()->set_edition(world_.catalog()->edition());
  small_parts->mutable_passport()->set_number(passport_.number);
  small_parts->mutable_passport()->set_moves(passport_.moves + (is_leaving ? 1 : 0));
  answers_.Save(*small_parts->mutable_answers());
  feed_.Save(*small_parts->mutable_feed());
  return [small_parts, is_leaving, commons = commons_.get(), write_world = world_.SnapshotLater(),
          write_broadcast = broadcast_.SaveLater()]() -> absl::StatusOr<std::string> {
    POSECAST_TRY(write_world.status());
    wire::MessageArena arena;
    auto& checkpoint = arena.Make<v1::Checkpoint>();
    checkpoint = *small_parts;
    (*write_world)(*checkpoint.mutable_start()->mutable_world());
    write_broadcast(*checkpoint.mutable_broadcast());
    if (is_leaving) {
      for (const auto& [name, json] : commons->catalog.Get()->archive().TextsFrom(0)) {
        checkpoint.add_graphs()->set_name(name);
        checkpoint.mutable_graphs()->rbegin()->set_json(json);
      }
    } else {
      POSECAST_TRY(commons->state->SaveGraphs(*commons->catalog.Get()));
    }
    if (checkpoint.ByteSizeLong() > INT32_MAX)
      return absl::ResourceExhaustedError("the checkpoint would be over the limit of 2 GiB");
    return FileOf(FileKind::kCheckpoint, checkpoint);
  };
}

absl::StatusOr<std::string> HostedWorld::Export() {
  const auto captured = std::make_shared<std::promise<Journal::Checkpointer>>();
  std::future<Journal::Checkpointer> checkpointer = captured->get_future();
  POSECAST_TRY(Post([this, captured] {
    if (journal_ != nullptr) journal_->Wait();
    captured->set_value(Capture(true));
  }));
  return checkpointer.get()();
}

void HostedWorld::Thaw() {
  Post([this] { frozen_ = absl::OkStatus(); }).IgnoreError();
}

void HostedWorld::WhenItCanSave(TaskThread::Task task) {
  if (CanSave()) return task();
  AfterTick([this, own_task = std::move(task)] { WhenItCanSave(own_task); });
}

absl::Status HostedWorld::Freeze(const absl::Status& why, Clock::duration patience) {
  // Whichever thread sets it decides.
  const auto is_decided = std::make_shared<std::atomic<bool>>(false);
  const auto frozen = std::make_shared<std::promise<void>>();
  const std::future<void> wait = frozen->get_future();
  const auto freeze = [this, why, is_decided, frozen] {
    if (is_decided->exchange(true)) return;
    frozen_ = why;
    frozen->set_value();
  };
  POSECAST_TRY(Post([this, freeze] { WhenItCanSave(freeze); }));
  if (wait.wait_for(patience) == std::future_status::timeout && !is_decided->exchange(true)) {
    return absl::FailedPreconditionError(
        fmt::format("world '{}' has commands waiting or a tick held, and was not stepped in time", name_));
  }
  wait.wait();
  return absl::OkStatus();
}

}  // namespace posecast
