// All that a server keeps beside a world for the sake of that world's clients.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>

#include "posecast/host/clients/idempotency_cache.h"
#include "posecast/host/clients/tick_feed.h"
#include "posecast/host/state/journal.h"
#include "posecast/stream/broadcast.h"
#include "posecast/stream/publisher.h"

namespace posecast {

// Holds the Broadcast for a world's subscribers, the TickFeed for the controllers that follow its ticks, and the
// responses to its recent calls. Each change that must outlive a restart is added to the journal as a v1::JournalNote,
// and Replay() applies such a note again.
//
// Only the world's thread may use this class, but any thread may use feed().
class WorldClients {
 public:
  // `on_memory_freed` may be null. It is called after the feed has stopped keeping some of its reports.
  WorldClients(World& world, ClipStore& clips, std::function<void()> on_memory_freed);

  // Change views and ejections through the methods below, since changes that are made directly are not journalled.
  Broadcast& broadcast() { return broadcast_; }
  const Broadcast& broadcast() const { return broadcast_; }
  TickFeed& feed() { return feed_; }
  const IdempotencyCache& responses() const { return responses_; }

  // These three call the Broadcast's Add, SetView and Eject, and journal what those change.
  void Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket);
  absl::Status SetView(const std::string& subscriber, const std::optional<ViewRule>& rule);
  absl::Status Eject(const std::string& subscriber, const std::string& reason, double now);
  // Keeps a call's serialized response, for when the call is sent again.
  void StoreResponse(const IdempotencyCache::CallId& call, std::string response);
  // Adds a follower of the feed, who must call feed().Leave() in the end. Returns the number of the next report.
  uint64_t JoinFeed(TickFeed::Detail detail);

  // Sends the world's last tick to its subscribers and followers.
  void PublishTick();
  // Ends the streams of all subscribers and followers with `why`.
  void Close(const absl::Status& why);

  // The rest is for saving and recovery.

  // Has all later changes added to `journal`, which must outlive those changes.
  void SetJournal(Journal& journal) { journal_ = &journal; }
  // Copies this state. The result writes the copy into a checkpoint, on any thread, for as long as this object lives.
  CheckpointWriter Capture() const;
  // Loads this state from the checkpoint that the world was made from.
  absl::Status Load(const v1::Checkpoint& checkpoint);
  // Keeps the events and the report of a tick that has been run again from the journal, for clients that will resume.
  void ReplayTick();
  absl::Status Replay(const v1::JournalNote& note);
  // Gives the broadcast and the feed new ids, so that clients see a new world. This is for a world that may have lost
  // ticks which its clients have seen.
  void PreventResuming();

 private:
  // Adds a note to the journal's next record. `write` is called only if there is a journal.
  void AddNote(absl::FunctionRef<void(v1::JournalNote&)> write);
  // These two journal a value and commit at once, because no call's commit follows the change.
  void CommitWorldId();
  void CommitFeedDetail();
  // Makes the last tick's frames, and adds its report to the feed in the detail that followers want.
  void SendTick();

  World& world_;
  const std::function<void()> on_memory_freed_;
  Broadcast broadcast_;
  TickFeed feed_;
  IdempotencyCache responses_;
  Journal* journal_ = nullptr;  // Null if the world is not saved, and while its journal is being replayed.
};

}  // namespace posecast
