#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/host/answers.h"
#include "posecast/host/commons.h"
#include "posecast/host/governor.h"
#include "posecast/host/journal.h"
#include "posecast/host/task_thread.h"
#include "posecast/host/tick_feed.h"
#include "posecast/stream/broadcast.h"
#include "posecast/stream/publisher.h"
#include "posecast/world/log_player.h"
#include "posecast/world/world.h"

namespace posecast::v1 {
class Checkpoint;
class JournalRecord;
}  // namespace posecast::v1

namespace posecast {

// As state.proto has it.
struct Passport {
  uint64_t number = 0;
  uint64_t moves = 0;
};

// A world with its subscribers and the thread that owns both. Other threads reach them by posting tasks, each of
// which runs whole between two ticks.
//
// Nobody is told of a change before it has been committed to the journal.
class HostedWorld {
 public:
  using Clock = TaskThread::Clock;

  static constexpr size_t kMaxWaitingCalls = 10'000;

  // A step that has been held for this long is taken to have lost its game.
  static constexpr double kHoldPatienceSeconds = 5;

  // It does nothing until it is started.
  HostedWorld(std::string name, std::unique_ptr<World> world, std::shared_ptr<Commons> commons);
  // Of a world that a game owns and ticks. Tasks wait for it to call RunTasks.
  HostedWorld(std::string name, World& world, std::shared_ptr<Commons> commons);

  // Before it starts, and after it has closed: hosted_world_saving.cc.

  static absl::StatusOr<std::shared_ptr<HostedWorld>> From(const std::string& name, const v1::Checkpoint& checkpoint,
                                                           std::shared_ptr<Commons> commons);
  // Applies a record of its journal again.
  absl::Status Redo(const v1::JournalRecord& record, LogPlayer& player);
  // Goes on with the files that it was brought back from.
  void ContinueJournal(const Journal::Position& position, bool is_new_to_clients);
  // Begins its files, if there is a state folder. After a failure it can still start, and will keep trying.
  absl::Status StartJournal();
  // Writes all that is left. A last checkpoint, which only speeds up the next start, is begun only before the deadline.
  void FinishJournal(Clock::time_point deadline);

  // For any thread.

  void Start();
  // Fails once the world is closed, with the reason for that.
  absl::Status Post(TaskThread::Task task);
  // The same for a call, of which only so many may wait. It is given the reason instead if it may not run after all.
  absl::Status PostCall(std::function<void(const absl::Status& refusal)> call);
  // Waits for the next moment at which it can be saved. From then on it changes no more, and refuses calls.
  absl::Status Freeze(const absl::Status& why, Clock::duration patience);
  // These two are for one that is frozen.
  absl::StatusOr<std::string> Export();
  void Thaw();
  // Runs the tasks that wait, and ends the streams.
  void Close(const absl::Status& why);
  // As of the last tick or task, and without its lists.
  WorldStatus status() const;
  // Null without a state folder.
  Journal* journal() const { return journal_.get(); }
  // Hands frames to the network, which takes too long for the world's thread. Each world has its own, so that one
  // with many subscribers holds up no other's.
  TaskThread& sender() { return sender_; }

  bool is_borrowed() const { return owned_ == nullptr; }
  bool is_stepped() const { return !is_borrowed() && world_.options().stepped; }
  Passport passport() const { return passport_; }
  TickFeed& feed() { return feed_; }
  Commons& commons() { return *commons_; }

  // Only for tasks, and for the game that it is borrowed from.

  World& world() { return world_; }
  Broadcast& broadcast() { return broadcast_; }
  const Answers& answers() const { return answers_; }
  // Why it may change no more, or OK.
  const absl::Status& frozen() const { return frozen_; }
  WorldStatus DetailedStatus() const;

  // These two are the world's, within the server's limit of characters.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  absl::Status Restore(std::string_view snapshot, CharacterId id);
  void Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket);
  absl::Status SetView(const std::string& subscriber, const std::optional<ViewRule>& rule);
  absl::Status Eject(const std::string& subscriber, const std::string& reason, double now);
  // Goes on with the newest assets. A stepped world does so by itself before each call, so that a paused one needs no
  // version that it has never run.
  void Reload();
  void KeepAnswer(const Answers::Call& call, std::string answer);
  // Adds a follower of its reports, who must call feed().Leave in the end. Returns the number of the next report.
  uint64_t StartFeed(TickFeed::Detail detail);

  void BeginTick(Clock::time_point due = Clock::now());
  // Says that the tick which has begun waits for its game to end it.
  void Hold();
  double held_seconds() const;
  void EndTick();
  // After each call and each tick: writes what has changed, and then tells of a tick if one has ended.
  void Commit();
  // For a tick that a game has run itself.
  void Publish();
  // Runs the task straight after a tick has been told of.
  void AfterTick(TaskThread::Task task) { after_tick_.push_back(std::move(task)); }
  void RunTasks() {
    thread_.RunWaiting();
    broadcast_.publisher().SendDeferred();
  }

 private:
  Clock::time_point TickOnTime();
  Clock::time_point TendBetweenSteps();
  void NoteFeedDetail();
  void TellOfTick();
  void CountTick(double busy_seconds, bool is_shed);
  void UpdateStatus();
  absl::Status MakeRoom(size_t characters);
  void Record();
  void Note(absl::FunctionRef<void(v1::JournalNote&)> write);
  void CommitWorldId();

  bool CanSave() const { return world_.can_checkpoint() && broadcast_.publisher().is_current(); }
  void WhenItCanSave(TaskThread::Task task);
  Checkpointer Capture(bool is_leaving) const;
  void OpenJournal();
  absl::Status Redo(const v1::JournalNote& note);
  void ForgetClients();

  const std::string name_;
  Passport passport_{NewWorldId()};
  std::shared_ptr<Commons> commons_;
  std::unique_ptr<World> owned_;
  World& world_;
  Broadcast broadcast_{world_, commons_->clips};
  TickFeed feed_{NewWorldId(), world_.tick_rate()};
  Answers answers_;
  Share characters_{commons_->characters};
  std::unique_ptr<Journal> journal_;  // After all that a checkpoint reads, since it waits for that.
  std::vector<TaskThread::Task> after_tick_;
  absl::Status frozen_;
  bool is_recording_ = true;

  const Clock::duration period_ =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / world_.tick_rate()));
  Governor governor_{world_.tick_rate()};
  Clock::time_point due_;  // Of the tick that is running, or else of the next.
  Clock::time_point tended_at_;
  Clock::duration logic_time_{};
  // How much of the world's lateness comes from viewers' deferred frames, which is no reason to shed anyone's detail.
  Clock::duration excused_{};
  bool has_untold_tick_ = false;
  std::atomic<Clock::time_point> held_since_ = Clock::time_point::max();
  bool has_warned_of_hold_ = false;
  std::deque<TickTime> tick_times_;

  std::atomic<size_t> waiting_calls_ = 0;
  mutable std::mutex mutex_;
  WorldStatus status_{{name_, world_.tick_rate(), is_stepped()}};
  absl::Status closed_;

  // Last, so that they stop before all that they use.
  TaskThread sender_;
  TaskThread thread_;
};

}  // namespace posecast
