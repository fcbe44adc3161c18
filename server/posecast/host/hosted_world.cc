// Running a world. hosted_world_saving.cc has its checkpoints.
#include "posecast/host/hosted_world.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/message_arena.h"
#include "posecast/messages/messages.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

// A late world runs ticks back to back to catch up, but gives up time that is further behind than this.
constexpr std::chrono::milliseconds kMostCatchUp{250};
constexpr double kTickTimesSeconds = 5;
// How often a stepped world attends to what no call of its game does.
constexpr std::chrono::milliseconds kTendingPeriod{250};
// The same, while viewers' frames wait.
constexpr std::chrono::milliseconds kDeferredPeriod{4};

double InSeconds(HostedWorld::Clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

HostedWorld::HostedWorld(std::string name, std::unique_ptr<World> world, std::shared_ptr<Commons> commons)
    : name_(std::move(name)), commons_(std::move(commons)), owned_(std::move(world)), world_(*owned_) {}

HostedWorld::HostedWorld(std::string name, World& world, std::shared_ptr<Commons> commons)
    : name_(std::move(name)), commons_(std::move(commons)), world_(world) {
  UpdateStatus();
}

void HostedWorld::Start() {
  if (!is_stepped()) Reload();
  if (!commons_->log_folder.empty()) WhenItCanSave([this] { Record(); });
  UpdateStatus();
  due_ = Clock::now() + period_;
  if (is_stepped() && world_.is_mid_tick()) held_since_ = Clock::now();
  thread_.Start([this] { return is_stepped() ? TendBetweenSteps() : TickOnTime(); }, due_);
}

// As NAME.1.log, or with the first number that is free.
void HostedWorld::Record() {
  absl::Status status = absl::AlreadyExistsError("");
  for (int number = 1; absl::IsAlreadyExists(status); ++number)
    status = world_.Record(commons_->log_folder / fmt::format("{}.{}.log", name_, number));
  is_recording_ = status.ok();
  if (!status.ok()) spdlog::error("world {} is not recorded: {}", name_, std::string(status.message()));
}

absl::Status HostedWorld::Post(TaskThread::Task task) {
  const bool posted = thread_.Post([this, own_task = std::move(task)] {
    own_task();
    UpdateStatus();
    if (is_stepped() && broadcast_.publisher().has_deferred()) thread_.RunTimerBy(tended_at_ + kDeferredPeriod);
  });
  if (posted) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  return closed_;
}

absl::Status HostedWorld::PostCall(std::function<void(const absl::Status&)> call) {
  if (waiting_calls_ >= kMaxWaitingCalls) {
    return commons_->metrics.Refuse(
        Limit::kWaitingCalls, fmt::format("world '{}' is overloaded: {} calls are waiting", name_, kMaxWaitingCalls));
  }
  ++waiting_calls_;
  return Post([this, own_call = std::move(call)] {
    --waiting_calls_;
    if (is_stepped() && frozen_.ok()) Reload();
    own_call(frozen_);
  });
}

void HostedWorld::Close(const absl::Status& why) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = why;
  }
  thread_.Stop();
  for (const TaskThread::Task& task : std::exchange(after_tick_, {})) task();
  broadcast_.RemoveAll(why);
  feed_.Close(why);
  sender_.Stop();
  characters_.Set(0);
  if (journal_ != nullptr) journal_->Wait();
}

WorldStatus HostedWorld::status() const {
  std::unique_lock lock(mutex_);
  WorldStatus status = status_;
  lock.unlock();
  status.held_seconds = held_seconds();
  if (journal_ != nullptr) status.trouble = std::string(journal_->status().message());
  return status;
}

WorldStatus HostedWorld::DetailedStatus() const {
  WorldStatus detailed = status();
  detailed.ticks.assign(tick_times_.begin(), tick_times_.end());
  detailed.subscribers = broadcast_.Describe();
  return detailed;
}

void HostedWorld::UpdateStatus() {
  characters_.Set(world_.population());
  const Traffic& traffic = broadcast_.publisher().traffic();
  if (traffic.frames != status_.frames)
    commons_->metrics.CountFrames(traffic.frames - status_.frames, traffic.bytes - status_.bytes);
  const std::lock_guard lock(mutex_);
  status_.info.tick = world_.tick();
  status_.info.characters = static_cast<uint32_t>(world_.characters().size());
  status_.info.subscribers = static_cast<uint32_t>(broadcast_.size());
  status_.shed_level = governor_.level();
  status_.frames = traffic.frames;
  status_.bytes = traffic.bytes;
}

absl::Status HostedWorld::MakeRoom(size_t characters) {
  const size_t most = commons_->limits.characters;
  if (characters_.TryAdd(characters, most)) return absl::OkStatus();
  return commons_->metrics.Refuse(Limit::kCharacters,
                                  fmt::format("the server would pass its limit of {} characters", most));
}

absl::StatusOr<CharacterId> HostedWorld::Spawn(const NewCharacter& character) {
  POSECAST_TRY(MakeRoom(1));
  absl::StatusOr<CharacterId> id = world_.Spawn(character);
  characters_.Set(world_.population());
  return id;
}

absl::Status HostedWorld::Restore(std::string_view snapshot, CharacterId id) {
  if (id == 0) {
    wire::MessageArena arena;
    auto& message = arena.Make<v1::Snapshot>();
    POSECAST_TRY(ReadOnlyRecord(FileKind::kSnapshot, snapshot, message));
    const size_t characters = message.world().characters_size();
    POSECAST_TRY(MakeRoom(characters - std::min(characters, world_.population())));
  }
  absl::Status status = world_.LoadSnapshot(snapshot, id);
  characters_.Set(world_.population());
  if (!world_.is_mid_tick()) {
    held_since_ = Clock::time_point::max();
    has_warned_of_hold_ = false;
  }
  return status;
}

void HostedWorld::Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket) {
  if (!frozen_.ok()) return sink->Close(frozen_);
  if (!sender_.is_started()) sender_.Start();
  if (broadcast_.publisher().StartAfreshIfRestored()) CommitWorldId();
  broadcast_.Add(sink, std::move(subscription), ticket);
}

void HostedWorld::Note(absl::FunctionRef<void(v1::JournalNote&)> write) {
  if (journal_ == nullptr) return;
  v1::JournalNote note;
  write(note);
  journal_->Add(note);
}

void HostedWorld::CommitWorldId() {
  Note([this](v1::JournalNote& note) { note.set_world_id(broadcast_.publisher().world_id()); });
  if (journal_ != nullptr) journal_->Commit();
}

absl::Status HostedWorld::SetView(const std::string& subscriber, const std::optional<ViewRule>& rule) {
  POSECAST_TRY(broadcast_.SetView(subscriber, rule));
  Note([&](v1::JournalNote& note) {
    note.mutable_view()->set_subscriber(subscriber);
    if (rule) wire::Write(*rule, *note.mutable_view()->mutable_rule());
  });
  return absl::OkStatus();
}

absl::Status HostedWorld::Eject(const std::string& subscriber, const std::string& reason, double now) {
  POSECAST_TRY(broadcast_.Eject(subscriber, reason, now));
  Note([&](v1::JournalNote& note) { broadcast_.publisher().SaveEjection(subscriber, *note.mutable_ejection()); });
  return absl::OkStatus();
}

void HostedWorld::Reload() {
  world_.Reload(commons_->catalog.Get()).IgnoreError();
  if (journal_ != nullptr) journal_->Commit();
}

void HostedWorld::KeepAnswer(const Answers::Call& call, std::string answer) {
  Note([&](v1::JournalNote& note) {
    note.mutable_answer()->mutable_call()->set_caller(call.caller);
    note.mutable_answer()->mutable_call()->set_sequence(call.sequence);
    note.mutable_answer()->set_response(answer);
  });
  answers_.Keep(call, std::move(answer));
}

uint64_t HostedWorld::StartFeed(TickFeed::Detail detail) {
  if (detail > feed_.wanted()) {
    feed_.SetWanted(detail);
    NoteFeedDetail();
  }
  return feed_.Join(detail);
}

void HostedWorld::NoteFeedDetail() {
  Note([this](v1::JournalNote& note) { note.set_following(static_cast<v1::Following>(feed_.wanted())); });
  if (journal_ != nullptr) journal_->Commit();
}

void HostedWorld::BeginTick(Clock::time_point due) {
  const Clock::time_point start = Clock::now();
  due_ = due;
  world_.BeginTick();
  logic_time_ = Clock::now() - start;
}

void HostedWorld::Hold() {
  held_since_ = Clock::now();
  // The game may send commands before it ends this tick, and likewise on every later one.
  if (!after_tick_.empty() || (journal_ != nullptr && journal_->is_checkpoint_due())) world_.PrepareCheckpoint();
}

double HostedWorld::held_seconds() const {
  const Clock::time_point since = held_since_;
  return since != Clock::time_point::max() ? InSeconds(Clock::now() - since) : 0;
}

void HostedWorld::EndTick() {
  held_since_ = Clock::time_point::max();
  if (std::exchange(has_warned_of_hold_, false)) spdlog::info("world {} has ended its held tick", name_);
  const Clock::time_point start = Clock::now();
  world_.EndTick();
  logic_time_ += Clock::now() - start;
  has_untold_tick_ = true;
}

void HostedWorld::Commit() {
  const Clock::time_point start = Clock::now();
  if (journal_ != nullptr) journal_->Commit();
  const bool has_ticked = std::exchange(has_untold_tick_, false);
  // A stepped world has no time of its own to keep.
  const Shedding shedding = is_stepped() ? Shedding() : governor_.Decide(InSeconds(Clock::now() - due_ - excused_));
  if (has_ticked) {
    broadcast_.publisher().Shed(shedding);
    Publish();
  }
  if (journal_ != nullptr && frozen_.ok()) {
    journal_->Tend();
    if (CanSave() && journal_->is_checkpoint_due()) journal_->Checkpoint(Capture(false), false);
  }
  if (has_ticked) {
    CountTick(InSeconds(logic_time_ + (Clock::now() - start)),
              broadcast_.size() > 0 && (shedding.tiers > 0 || shedding.every > 1));
  }
}

void HostedWorld::TellOfTick() {
  broadcast_.Publish();
  if (feed_.wanted() == TickFeed::Detail::kNone) return;
  wire::MessageArena arena;
  auto& report = arena.Make<v1::TickReport>();
  if (feed_.wanted() == TickFeed::Detail::kEvents) {
    report.set_tick(world_.tick());
    for (const WorldEvent& event : world_.events()) wire::Write(event.ToEvent(world_.tick()), *report.add_events());
  } else {
    wire::Write(world_.Report(), report);
  }
  feed_.Add(report.SerializeAsString());
}

void HostedWorld::Publish() {
  const uint64_t world_id = broadcast_.publisher().world_id();
  TellOfTick();
  // Then it has no subscribers, and gets none before this is written.
  if (broadcast_.publisher().world_id() != world_id) CommitWorldId();
  if (const TickFeed::Detail needed = feed_.needed(); needed < feed_.wanted()) {
    feed_.SetWanted(needed);
    NoteFeedDetail();
    if (commons_->return_freed_memory) commons_->return_freed_memory();
  }
  UpdateStatus();
  for (const TaskThread::Task& task : std::exchange(after_tick_, {})) task();
  if (!world_.recording_status().ok() && std::exchange(is_recording_, false))
    spdlog::error("world {} is no longer recorded: {}", name_, std::string(world_.recording_status().message()));
}

void HostedWorld::CountTick(double busy_seconds, bool is_shed) {
  const Clock::duration taken = Clock::now() - due_;
  const TickTime tick{world_.tick(), commons_->UptimeAt(due_), busy_seconds, !is_stepped() && taken > period_, is_shed};
  commons_->metrics.CountTick(tick, InSeconds(logic_time_));
  tick_times_.push_back(tick);
  if (static_cast<double>(tick_times_.size()) > kTickTimesSeconds * world_.tick_rate()) tick_times_.pop_front();

  const uint32_t level = governor_.level();
  if (!is_stepped()) governor_.Ticked(InSeconds(taken - excused_), broadcast_.size() > 0);
  if (level == 0 && governor_.level() > 0) spdlog::warn("world {} is short of time, and sheds stream detail", name_);
  if (level > 0 && governor_.level() == 0) spdlog::info("world {} streams in full detail again", name_);

  const std::lock_guard lock(mutex_);
  status_.info.busy_seconds += busy_seconds;
  status_.info.late_ticks += tick.is_late ? 1 : 0;
}

HostedWorld::Clock::time_point HostedWorld::TickOnTime() {
  excused_ = std::min(excused_, Clock::now() - due_);
  if (frozen_.ok()) {
    BeginTick(due_);
    EndTick();
    Commit();
  }
  if (broadcast_.publisher().has_deferred()) {
    const Clock::time_point start = Clock::now();
    broadcast_.publisher().SendDeferred(InSeconds(due_ + period_ * 5 / 6 - start));
    excused_ += Clock::now() - start;
  }
  due_ = std::max(due_ + period_, Clock::now() - kMostCatchUp);
  return due_;
}

HostedWorld::Clock::time_point HostedWorld::TendBetweenSteps() {
  if (frozen_.ok()) Commit();
  broadcast_.publisher().SendDeferred();
  UpdateStatus();
  if (held_seconds() >= kHoldPatienceSeconds && !std::exchange(has_warned_of_hold_, true)) {
    spdlog::warn("world {} has held tick {} for {:g} s, and its viewers wait; a FinishStep or a new Step ends it",
                 name_, world_.tick(), kHoldPatienceSeconds);
  }
  tended_at_ = Clock::now();
  return tended_at_ + (broadcast_.publisher().has_deferred() ? kDeferredPeriod : kTendingPeriod);
}

}  // namespace posecast
