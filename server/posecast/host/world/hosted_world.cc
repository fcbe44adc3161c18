#include "posecast/host/world/hosted_world.h"

#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/host/seconds.h"
#include "posecast/messages/message_arena.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/log/log_player.h"
#include "posecast/world/world_internals.h"

namespace posecast {

HostedWorld::HostedWorld(std::string name, std::unique_ptr<World> world, std::shared_ptr<ServerContext> context)
    : name_(std::move(name)), context_(std::move(context)), owned_world_(std::move(world)), world_(*owned_world_) {}

HostedWorld::HostedWorld(std::string name, World& world, std::shared_ptr<ServerContext> context)
    : name_(std::move(name)), context_(std::move(context)), world_(world) {
  UpdateStatus();
}

absl::StatusOr<std::shared_ptr<HostedWorld>> HostedWorld::FromCheckpoint(const std::string& name,
                                                                         const v1::Checkpoint& checkpoint,
                                                                         std::shared_ptr<ServerContext> context) {
  POSECAST_ASSIGN(std::unique_ptr<World> world,
                  LogPlayer::Begin(checkpoint.start(), context->catalog.Get(), {.physics = MakePhysics()}));
  auto hosted = std::make_shared<HostedWorld>(name, std::move(world), std::move(context));
  POSECAST_TRY(hosted->persistence_.Load(checkpoint));
  return hosted;
}

void HostedWorld::Start() {
  POSECAST_ASSERT(!is_borrowed());
  if (!is_stepped()) ReloadAssets();
  if (!context_->log_folder.empty())
    persistence_.WhenCanCheckpoint([this] { recording_.Start(context_->log_folder, {context_->logs_queries}); });
  UpdateStatus();
  const Clock::time_point first_due = scheduler_.Start();
  if (is_stepped() && world_.is_mid_tick()) held_tick_.Hold();
  thread_.Start([this] { return is_stepped() ? MaintainBetweenSteps() : RunScheduledTick(); }, first_due);
}

absl::Status HostedWorld::PostCall(std::function<void(const absl::Status&)> call) {
  return thread_.PostCall([this, own_call = std::move(call)] {
    if (is_stepped() && !freezer_.is_frozen()) ReloadAssets();
    own_call(freezer_.refusal());
  });
}

void HostedWorld::OnTaskDone() {
  UpdateStatus();
  if (is_stepped() && clients_.broadcast().publisher().has_deferred())
    thread_.RunTimerBy(scheduler_.NextMaintenance(true));
}

void HostedWorld::RunTasks() {
  POSECAST_ASSERT(is_borrowed());
  thread_.RunWaitingTasks();
  clients_.broadcast().publisher().SendDeferred();
}

void HostedWorld::Close(const absl::Status& why) {
  thread_.Stop(why);
  clients_.Close(why);
  sender_.Stop();
  quota_.Set(0);
  persistence_.WaitForCheckpoint();
}

void HostedWorld::FinishSaving(Clock::time_point deadline) {
  POSECAST_ASSERT(thread_.is_current());
  if (persistence_.journal() == nullptr) return;
  // Waiting commands can be checkpointed only by running their tick. Clients get that tick when they have resumed.
  if (!is_stepped() && WorldInternals::Of(world_).view().has_waiting_commands() && Clock::now() < deadline) {
    world_.Step();
    persistence_.Commit();
    Publish();
  }
  persistence_.Finish(deadline);
}

WorldStatus HostedWorld::status() const {
  WorldStatus status = stats_.status();
  status.held_seconds = held_tick_.seconds();
  if (const Journal* journal = persistence_.journal()) status.trouble = std::string(journal->status().message());
  return status;
}

WorldStatus HostedWorld::DetailedStatus() const {
  POSECAST_ASSERT(thread_.is_current());
  WorldStatus detailed = status();
  detailed.ticks = stats_.RecentTicks();
  detailed.subscribers = clients_.broadcast().Describe();
  return detailed;
}

void HostedWorld::UpdateStatus() {
  quota_.Set(WorldInternals::Of(world_).view().population());
  stats_.Update(world_, clients_.broadcast(), scheduler_.shed_level());
}

absl::StatusOr<CharacterId> HostedWorld::Spawn(const NewCharacter& character) {
  POSECAST_ASSERT(thread_.is_current());
  POSECAST_TRY(quota_.Reserve(1));
  absl::StatusOr<CharacterId> id = world_.Spawn(character);
  quota_.Set(WorldInternals::Of(world_).view().population());
  return id;
}

absl::Status HostedWorld::LoadSnapshot(std::string_view snapshot, CharacterId id) {
  POSECAST_ASSERT(thread_.is_current());
  if (id == 0) {
    wire::MessageArena arena;
    auto& message = arena.Make<v1::Snapshot>();
    POSECAST_TRY(ReadSingleRecord(FileKind::kSnapshot, snapshot, message));
    const size_t characters = message.world().characters_size();
    POSECAST_TRY(quota_.Reserve(characters - std::min(characters, WorldInternals::Of(world_).view().population())));
  }
  absl::Status status = world_.LoadSnapshot(snapshot, id);
  quota_.Set(WorldInternals::Of(world_).view().population());
  if (!world_.is_mid_tick()) held_tick_.Discard();
  return status;
}

void HostedWorld::Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  if (freezer_.is_frozen()) return sink->Close(freezer_.refusal());
  if (!sender_.is_started()) sender_.Start();
  clients_.Subscribe(sink, std::move(subscription), ticket);
}

void HostedWorld::ReloadAssets() {
  POSECAST_ASSERT(thread_.is_current());
  world_.Reload(context_->catalog.Get()).IgnoreError();
  persistence_.Commit();
}

void HostedWorld::BeginTick(Clock::time_point due) {
  POSECAST_ASSERT(thread_.is_current() && !is_borrowed());
  const Clock::time_point start = Clock::now();
  scheduler_.BeginTick(due);
  world_.BeginTick();
  scheduler_.AddLogicTime(Clock::now() - start);
}

void HostedWorld::HoldTick() {
  POSECAST_ASSERT(thread_.is_current() && is_stepped() && world_.is_mid_tick());
  held_tick_.Hold();
  // A game may send commands during every tick that it holds. The queue of commands would then never be empty, so the
  // world must keep those commands in a form that a checkpoint can hold.
  if (thread_.has_after_tick_tasks() || persistence_.is_checkpoint_due())
    WorldInternals::Of(world_).checkpoints().Prepare();
}

void HostedWorld::EndTick() {
  POSECAST_ASSERT(thread_.is_current() && !is_borrowed());
  held_tick_.End();
  const Clock::time_point start = Clock::now();
  world_.EndTick();
  scheduler_.AddLogicTime(Clock::now() - start);
  has_unpublished_tick_ = true;
}

void HostedWorld::Commit() {
  POSECAST_ASSERT(thread_.is_current());
  const Clock::time_point start = Clock::now();
  persistence_.Commit();
  const bool has_ticked = std::exchange(has_unpublished_tick_, false);
  const Shedding shedding = scheduler_.DecideShedding();
  if (has_ticked) {
    clients_.broadcast().publisher().Shed(shedding);
    Publish();
  }
  if (!freezer_.is_frozen()) persistence_.Maintain();
  if (has_ticked)
    RecordTick(Clock::now() - start, clients_.broadcast().size() > 0 && (shedding.tiers > 0 || shedding.every > 1));
}

void HostedWorld::Publish() {
  POSECAST_ASSERT(thread_.is_current());
  clients_.PublishTick();
  UpdateStatus();
  thread_.RunAfterTickTasks();
  recording_.ReportFailure();
}

void HostedWorld::RecordTick(Clock::duration commit_time, bool is_shed) {
  const bool is_late = scheduler_.FinishTick(clients_.broadcast().size() > 0);
  stats_.RecordTick({world_.tick(), context_->UptimeAt(scheduler_.due()),
                     ToSeconds(scheduler_.logic_time() + commit_time), is_late, is_shed},
                    ToSeconds(scheduler_.logic_time()));
}

HostedWorld::Clock::time_point HostedWorld::RunScheduledTick() {
  scheduler_.WakeUp();
  if (!freezer_.is_frozen()) {
    BeginTick(scheduler_.due());
    EndTick();
    Commit();
  }
  if (Broadcast& broadcast = clients_.broadcast(); broadcast.publisher().has_deferred())
    scheduler_.UseSpareTime([&](double seconds) { broadcast.publisher().SendDeferred(seconds); });
  return scheduler_.ScheduleNextTick();
}

HostedWorld::Clock::time_point HostedWorld::MaintainBetweenSteps() {
  if (!freezer_.is_frozen()) Commit();
  clients_.broadcast().publisher().SendDeferred();
  UpdateStatus();
  held_tick_.WarnIfAbandoned(world_.tick());
  scheduler_.FinishMaintenance();
  return scheduler_.NextMaintenance(clients_.broadcast().publisher().has_deferred());
}

}  // namespace posecast
