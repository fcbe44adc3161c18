// A world's checkpoints and journal.

#include <future>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/host/hosted_world.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/message_arena.h"
#include "posecast/messages/messages.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {

absl::StatusOr<std::shared_ptr<HostedWorld>> HostedWorld::From(const std::string& name,
                                                               const v1::Checkpoint& checkpoint,
                                                               std::shared_ptr<Commons> commons) {
  POSECAST_ASSIGN(std::unique_ptr<World> world,
                  LogPlayer::Begin(checkpoint.start(), commons->catalog.Get(), {.physics = MakePhysics()}));
  auto hosted = std::make_shared<HostedWorld>(name, std::move(world), std::move(commons));
  POSECAST_TRY(hosted->broadcast_.publisher().Load(checkpoint.broadcast()));
  hosted->passport_ = {checkpoint.passport().number(), checkpoint.passport().moves()};
  hosted->answers_.Load(checkpoint.answers());
  hosted->feed_.Load(checkpoint.feed());
  // Its follower knows the states already.
  if (hosted->feed_.wanted() == TickFeed::Detail::kAll) hosted->world_.Report();
  return hosted;
}

void HostedWorld::ContinueJournal(const Journal::Position& position, bool is_new_to_clients) {
  // Its followers get their whole time to come back in.
  feed_.SetWanted(feed_.wanted());
  OpenJournal();
  journal_->Continue(position);
  if (is_new_to_clients) ForgetClients();
  journal_->Tend(true);
}

absl::Status HostedWorld::Redo(const v1::JournalRecord& record, LogPlayer& player) {
  for (const v1::LogEntry& entry : record.entries()) {
    POSECAST_TRY(player.Apply(entry, world_));
    if (!entry.has_end_tick()) continue;
    broadcast_.publisher().ExpectSubscribers();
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
      broadcast_.publisher().RestoreEjection(note.ejection());
      break;
    case v1::JournalNote::kWorldId:
      broadcast_.publisher().StartAfreshIfRestored();
      broadcast_.publisher().SetWorldId(note.world_id());
      break;
    case v1::JournalNote::kFeedId:
      feed_.SetId(note.feed_id());
      break;
    case v1::JournalNote::kFollowing:
      feed_.SetWanted(static_cast<TickFeed::Detail>(note.following()));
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
  broadcast_.publisher().SetWorldId(NewWorldId());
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

void HostedWorld::FinishJournal(Clock::time_point deadline) {
  if (journal_ == nullptr) return;
  // Commands can be checkpointed only through their tick. Its clients will get that when they are back.
  if (!is_stepped() && world_.has_waiting_commands() && Clock::now() < deadline) {
    world_.Step();
    journal_->Commit();
    Publish();
  }
  journal_->Tend(true);
  if (CanSave() && !journal_->is_empty() && (Clock::now() < deadline || !journal_->is_complete()))
    journal_->Checkpoint(Capture(false), true);
}

Checkpointer HostedWorld::Capture(bool is_leaving) const {
  const auto small_parts = std::make_shared<v1::Checkpoint>();
  small_parts->mutable_passport()->set_number(passport_.number);
  small_parts->mutable_passport()->set_moves(passport_.moves + (is_leaving ? 1 : 0));
  answers_.Save(*small_parts->mutable_answers());
  feed_.Save(*small_parts->mutable_feed());
  if (is_leaving) {
    for (const auto& [name, json] : world_.catalog()->archive().TextsFrom(0)) {
      v1::LogEntry::Graph& graph = *small_parts->add_graphs();
      graph.set_name(name);
      graph.set_json(json);
    }
  }
  return [small_parts, write_world = world_.CheckpointLater(),
          write_broadcast = broadcast_.publisher().SaveLater()](v1::Checkpoint& checkpoint) {
    checkpoint = *small_parts;
    write_world(*checkpoint.mutable_start());
    write_broadcast(*checkpoint.mutable_broadcast());
  };
}

absl::StatusOr<std::string> HostedWorld::Export() {
  const auto captured = std::make_shared<std::promise<Checkpointer>>();
  std::future<Checkpointer> future = captured->get_future();
  POSECAST_TRY(Post([this, captured] {
    if (journal_ != nullptr) journal_->Wait();
    captured->set_value(CanSave() ? Capture(true) : nullptr);
  }));
  const Checkpointer checkpointer = future.get();
  if (!checkpointer) return absl::AbortedError("the assets were reloaded while the world was being exported");
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  checkpointer(checkpoint);
  return FileOf(checkpoint);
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
