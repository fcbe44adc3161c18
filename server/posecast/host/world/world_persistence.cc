#include "posecast/host/world/world_persistence.h"

#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/log_player.h"
#include "posecast/world/log/world_log.h"
#include "posecast/world/world.h"
#include "posecast/world/world_internals.h"

namespace posecast {

MigrationId ReadMigrationId(const v1::Passport& message) { return {message.number(), message.moves()}; }

void WriteMigrationId(const MigrationId& id, v1::Passport& message) {
  message.set_number(id.world);
  message.set_moves(id.moves);
}

WorldPersistence::WorldPersistence(std::string world_name, World& world, WorldClients& clients, WorldThread& thread,
                                   ServerContext& context)
    : world_name_(std::move(world_name)), world_(world), clients_(clients), thread_(thread), context_(context) {}

absl::Status WorldPersistence::Load(const v1::Checkpoint& checkpoint) {
  migration_id_ = ReadMigrationId(checkpoint.passport());
  return clients_.Load(checkpoint);
}

absl::Status WorldPersistence::Replay(const v1::JournalRecord& record, LogPlayer& player) {
  // Otherwise the record would be journalled a second time.
  POSECAST_ASSERT(journal_ == nullptr);
  for (const v1::LogEntry& entry : record.entries()) {
    POSECAST_TRY(player.Apply(entry, world_));
    if (entry.has_end_tick()) clients_.ReplayTick();
  }
  for (const v1::JournalNote& note : record.notes()) POSECAST_TRY(clients_.Replay(note));
  return absl::OkStatus();
}

void WorldPersistence::OpenJournal() {
  POSECAST_ASSERT(journal_ == nullptr && context_.state != nullptr);
  journal_ = std::make_unique<Journal>(world_name_, *context_.state, context_.metrics, context_.checkpoint_seconds);
  WorldInternals::Of(world_).log().SetJournal([this](const v1::LogEntry& entry) { journal_->Add(entry); });
  clients_.SetJournal(*journal_);
}

void WorldPersistence::ResumeJournal(const Journal::Position& position, bool prevents_resuming) {
  // Setting the detail again restarts the one-minute timeout within which the tick feed's readers must resume.
  clients_.feed().SetDetail(clients_.feed().detail());
  OpenJournal();
  journal_->Resume(position);
  if (prevents_resuming) clients_.PreventResuming();
  journal_->Maintain(/*must_retry=*/true);
}

absl::Status WorldPersistence::StartJournal() {
  if (context_.state == nullptr) return absl::OkStatus();
  OpenJournal();
  journal_->Checkpoint(Capture(), /*must_wait=*/true);
  return journal_->status();
}

void WorldPersistence::Commit() {
  POSECAST_ASSERT(thread_.is_current());
  if (journal_ != nullptr) journal_->Commit();
}

void WorldPersistence::Maintain() {
  POSECAST_ASSERT(thread_.is_current());
  if (journal_ == nullptr) return;
  journal_->Maintain();
  if (CanCheckpoint() && journal_->is_checkpoint_due()) journal_->Checkpoint(Capture(), /*must_wait=*/false);
}

bool WorldPersistence::CanCheckpoint() const {
  POSECAST_ASSERT(thread_.is_current());
  return WorldInternals::Of(world_).checkpoints().CanTake() && clients_.broadcast().publisher().is_current();
}

void WorldPersistence::WhenCanCheckpoint(TaskThread::Task task) {
  if (CanCheckpoint()) return task();
  thread_.AfterTick([this, own_task = std::move(task)] { WhenCanCheckpoint(own_task); });
}

CheckpointWriter WorldPersistence::Capture() const {
  POSECAST_ASSERT(thread_.is_current());
  return [id = migration_id_, write_world = WorldInternals::Of(world_).checkpoints().Take(),
          write_clients = clients_.Capture()](v1::Checkpoint& checkpoint) {
    WriteMigrationId(id, *checkpoint.mutable_passport());
    write_world(*checkpoint.mutable_start());
    write_clients(checkpoint);
  };
}

void WorldPersistence::WaitForCheckpoint() {
  POSECAST_ASSERT(thread_.is_current());
  if (journal_ != nullptr) journal_->WaitForCheckpoint();
}

void WorldPersistence::Finish(TaskThread::Clock::time_point deadline) {
  POSECAST_ASSERT(journal_ != nullptr);
  journal_->Maintain(/*must_retry=*/true);
  if (CanCheckpoint() && !journal_->is_empty() && (TaskThread::Clock::now() < deadline || !journal_->is_complete()))
    journal_->Checkpoint(Capture(), /*must_wait=*/true);
}

}  // namespace posecast
