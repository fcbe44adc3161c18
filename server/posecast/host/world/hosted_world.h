// A world as a server runs it. This is the facade over the other classes of this folder, and it decides the order in
// which they act during a call and a tick.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "posecast/base/assert.h"
#include "posecast/host/clients/world_clients.h"
#include "posecast/host/server_context.h"
#include "posecast/host/world/character_quota.h"
#include "posecast/host/world/held_tick.h"
#include "posecast/host/world/log_recording.h"
#include "posecast/host/world/tick_scheduler.h"
#include "posecast/host/world/world_freezer.h"
#include "posecast/host/world/world_persistence.h"
#include "posecast/host/world/world_stats.h"
#include "posecast/host/world/world_thread.h"
#include "posecast/wire/shot.h"
#include "posecast/world/world.h"

namespace posecast {

// A World together with its clients, its files and the thread that owns them. Other threads reach the world by posting
// tasks, each of which runs to completion between two ticks.
//
// A hosted world ticks in one of three ways. Most tick on their own clock. A *stepped* world ticks when its game calls
// Step. A *borrowed* world belongs to the program that embeds the server, which ticks it on a thread of its own.
//
// No client is told of a change before that change has been committed to the journal.
class HostedWorld {
 public:
  using Clock = TaskThread::Clock;

  // Takes ownership of `world`. Nothing runs until Start() is called.
  HostedWorld(std::string name, std::unique_ptr<World> world, std::shared_ptr<ServerContext> context);
  // Borrows a world. Its thread is the game's, so posted tasks wait until the game calls RunTasks().
  HostedWorld(std::string name, World& world, std::shared_ptr<ServerContext> context);
  // Restores a world from `checkpoint`, with the state that its clients need to resume. Does not start the world.
  static absl::StatusOr<std::shared_ptr<HostedWorld>> FromCheckpoint(const std::string& name,
                                                                     const v1::Checkpoint& checkpoint,
                                                                     std::shared_ptr<ServerContext> context);

  // Any thread may call the following.

  // Starts the world's thread. A borrowed world is never started.
  void Start();
  // Queues a task for the world's thread. If the world is closed, returns the status given to Close() instead.
  absl::Status Post(TaskThread::Task task) { return thread_.Post(std::move(task)); }
  // Queues a client's call, unless too many are waiting already. `call` is passed OK if it may go ahead, or else the
  // error to reply with because the world is frozen for a migration.
  absl::Status PostCall(std::function<void(const absl::Status& refusal)> call);
  // Runs the waiting tasks, stops the world's threads, and ends every stream with `why`. A task must not call this.
  void Close(const absl::Status& why);
  // Returns the status as of the last tick or task, without the lists of ticks and subscribers.
  WorldStatus status() const;

  bool is_borrowed() const { return owned_world_ == nullptr; }
  bool is_stepped() const { return !is_borrowed() && world_.options().stepped; }
  ServerContext& context() { return *context_; }
  // Returns the buffer of recent tick reports, which game servers read as a stream.
  TickFeed& feed() { return clients_.feed(); }
  // Returns the thread that hands this world's frames to the network.
  TaskThread& sender() { return sender_; }

  // WorldPersistence and WorldFreezer say which threads may call each of their methods.
  WorldPersistence& persistence() { return persistence_; }
  WorldFreezer& freezer() { return freezer_; }

  // Only the world's thread may call the rest.

  World& world() {
    POSECAST_ASSERT(thread_.is_current());
    return world_;
  }
  WorldClients& clients() {
    POSECAST_ASSERT(thread_.is_current());
    return clients_;
  }
  // The function that answers ControlReplay, which is empty unless the world is a replay.
  const ReplayHandler& replay_handler() const { return replay_handler_; }
  void set_replay_handler(ReplayHandler handler) { replay_handler_ = std::move(handler); }
  // Returns the status with the lists of recent ticks and of subscribers.
  WorldStatus DetailedStatus() const;

  // Calls World::Spawn, within the server's limit on characters.
  absl::StatusOr<CharacterId> Spawn(const NewCharacter& character);
  // Calls World::LoadSnapshot, within the server's limit on characters. An `id` of 0 stands for the whole world.
  absl::Status LoadSnapshot(std::string_view snapshot, CharacterId id);
  // Adds a subscriber, whose frames go to `sink`. If the world is frozen for a migration, closes `sink` instead.
  void Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket);
  // Moves the world to the newest edition of the assets. A stepped world does this by itself before each call, rather
  // than at each reload, so that a paused world never depends on an edition that it has not run.
  void ReloadAssets();

  // Runs the first half of a tick. `due` is when the tick should have begun.
  void BeginTick(Clock::time_point due = Clock::now());
  // Leaves the tick that has begun open, until the game sends its corrections.
  void HoldTick();
  // Returns how long the current tick has been held, or 0 if no tick is held.
  double held_seconds() const { return held_tick_.seconds(); }
  // Runs the second half of a tick. The next Commit() publishes it.
  void EndTick();
  // Writes all changes to the journal, publishes the tick that has ended if there is one, and starts a checkpoint if
  // one is due. Call this after each call and each tick, before answering anyone.
  void Commit();
  // Sends the last tick to subscribers and to the readers of feed(). Call this directly only after a game has ticked a
  // borrowed world.
  void Publish();
  // Runs `task` straight after the next tick has been published, or when the world closes.
  void AfterTick(TaskThread::Task task) { thread_.AfterTick(std::move(task)); }
  // Runs a borrowed world's waiting tasks, and sends the frames that were deferred because a viewer had used up its
  // share of the time.
  void RunTasks();
  // Writes a closed world's remaining changes to the state folder, and takes a final checkpoint. That checkpoint only
  // speeds up the next start, so it is skipped once `deadline` has passed, unless the journal is incomplete.
  void FinishSaving(Clock::time_point deadline);

 private:
  // The timer callback of a world on its own clock. Runs one tick, and returns when the next is due.
  Clock::time_point RunScheduledTick();
  // The timer callback of a stepped world. Commits, sends deferred frames and warns of an abandoned tick, so that these
  // happen even while the game makes no calls. Returns when to run again.
  Clock::time_point MaintainBetweenSteps();
  // Runs after each posted task. Updates the status, and runs a stepped world's timer early if frames are deferred.
  void OnTaskDone();
  // Updates the character quota, and the copy of the status that other threads read.
  void UpdateStatus();
  // Reports the timing of the tick just published to the statistics and the load shedder. `commit_time` is how long
  // Commit() took, and `is_shed` is whether the tick's frames lost detail.
  void RecordTick(Clock::duration commit_time, bool is_shed);

  // Members are destroyed from the bottom up. So the threads stop before anything that they use, and then
  // `persistence_` waits for its checkpoint before the clients and the world that the checkpoint reads are destroyed.
  const std::string name_;
  const std::shared_ptr<ServerContext> context_;
  const std::unique_ptr<World> owned_world_;  // Null if the world is borrowed.
  World& world_;
  WorldClients clients_{world_, context_->clips, context_->return_freed_memory};
  CharacterQuota quota_{*context_};
  WorldPersistence persistence_{name_, world_, clients_, thread_, *context_};
  WorldFreezer freezer_{name_, world_, persistence_, thread_};
  LogRecording recording_{name_, world_};
  TickScheduler scheduler_{name_, world_.tick_rate(), is_stepped()};
  HeldTick held_tick_{name_};
  WorldStats stats_{{name_, world_.tick_rate(), is_stepped()}, context_->metrics};
  ReplayHandler replay_handler_;
  bool has_unpublished_tick_ = false;  // True from EndTick() until the next Commit().
  // Hands frames to the network, which takes too long for the world's thread. Each world has its own, so that a world
  // with many subscribers holds up no other. It is started for the first subscriber.
  TaskThread sender_;
  WorldThread thread_{name_, context_->metrics, [this] { OnTaskDone(); }};
};

}  // namespace posecast
