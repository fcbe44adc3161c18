// The state that a server keeps for one world's clients, apart from the world itself.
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

// Holds the Broadcast for a world's subscribers, the TickFeed for its *followers* (the clients of FollowTicks), and the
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

  // Starts a subscriber's stream to `sink`, as Broadcast::Add does. Journals the world's new id if it gets one.
  void Subscribe(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket);
  // Sets or clears the subscriber's view rule, as Broadcast::SetView does, and journals the change.
  absl::Status SetView(const std::string& subscriber, const std::optional<ViewRule>& rule);
  // Disconnects the subscriber and bans its tokens, as Broadcast::Eject does, and journals the ejection.
  absl::Status Eject(const std::string& subscriber, const std::string& reason, double now);
  // Caches and journals the serialized response to `call`, so that a retry gets the same response.
  void StoreResponse(const IdempotencyCache::CallId& call, std::string response);
  // Adds a follower of the feed, who must call feed().Leave() in the end. Returns the number of the next report.
  uint64_t JoinFeed(TickFeed::Detail detail);

  // Sends the world's last tick to its subscribers and followers.
  void PublishTick();
  // Ends the streams of all subscribers and followers with `why`.
  void Close(const absl::Status& why);

  // The rest is for saving and recovery.

  // Starts recording changes in `journal`, which must outlive the last change.
  void SetJournal(Journal& journal) { journal_ = &journal; }
  // Copies the clients' state, and returns a function that writes the copy into a checkpoint. Any thread may call that
  // function while this object lives.
  CheckpointWriter Capture() const;
  // Restores the clients' state from the checkpoint that the world was made from.
  absl::Status Load(const v1::Checkpoint& checkpoint);
  // Buffers the events and the report of a tick that was replayed from the journal, for clients that will resume.
  void ReplayTick();
  // Reapplies one journalled change to the clients' state, during recovery.
  absl::Status Replay(const v1::JournalNote& note);
  // Gives the broadcast and the feed new ids, so that clients see a new world. This is for a world that may have lost
  // ticks which its clients have seen.
  void PreventResuming();

 private:
  // Adds a note to the journal's next record. `write` is called only if there is a journal.
  void AddNote(absl::FunctionRef<void(v1::JournalNote&)> write);
  // Journals the broadcast's world id. It commits at once, because no call's commit follows the change.
  void CommitWorldId();
  // Journals the feed's detail, and likewise commits at once.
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
