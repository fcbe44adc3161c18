// The implementation of Broadcast, with the further calls that Posecast's own server needs. It is not part of the
// stable API, and may change in any release.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "posecast/stream/broadcast.h"
#include "posecast/stream/session/file_store.h"
#include "posecast/stream/stream_context.h"
#include "posecast/stream/subscriber/subscriber.h"
#include "posecast/stream/viewers/ejections.h"
#include "posecast/stream/viewers/token_views.h"
#include "posecast/stream/viewers/work_shares.h"

namespace posecast::v1 {
class SavedBroadcast;
class SavedEjection;
}  // namespace posecast::v1

namespace posecast {

// Keeps a world's subscribers, and publishes each tick to them. It records the tick's events, has each ready subscriber
// plan its frame, encodes each wanted character once, and then sends the frames. Only the world's thread may use it.
class Publisher {
 public:
  Publisher(const WorldView& world, ClipStore& clips, Broadcast::Clock clock);

  // These implement the Broadcast methods with the same names; see broadcast.h.
  void Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket);
  void Acknowledge(const FrameSink& sink, uint64_t tick);
  void SetInterest(const FrameSink& sink, Interest interest);
  void Remove(const FrameSink& sink, const absl::Status& why);
  void RemoveAll(const absl::Status& why);
  absl::Status SetView(const std::string& name, std::optional<ViewRule> rule) {
    return context_.rules.Set(name, std::move(rule));
  }
  absl::Status Eject(const std::string& name, const std::string& reason, double now);
  void Publish();
  size_t size() const { return subscribers_.size(); }
  std::vector<SubscriberStatus> Describe() const;

  // Replaces the ticket of a stream whose token has been renewed, or closes the sink if an ejection has banned the new
  // token.
  void Renew(const FrameSink& sink, Ticket ticket);
  // Keeps a stream within what its congested link carries in a second, or lifts that limit if it is 0.
  void SetLinkRate(const FrameSink& sink, double bytes_per_second);
  // Sends the frames that were deferred because their viewers had used up their time budgets, for as long as the shared
  // pool of spare time lasts (see WorkShares). It begins no frame after `most_seconds`. Call it after each tick, and
  // periodically while the world is not ticking.
  void SendDeferred(double most_seconds = std::numeric_limits<double>::infinity());
  // Returns whether SendDeferred may have something to send.
  bool has_deferred() const { return has_deferred_; }
  // Returns a file for a relayed subscriber to download.
  absl::StatusOr<std::shared_ptr<const std::string>> FindFile(DownloadId file) {
    return files_.Find(context_.world.catalog(), file);
  }
  // Returns the time on the broadcast's clock.
  double now() const { return clock_(); }
  // Reapplies an ejection from the world's journal.
  void RestoreEjection(const v1::SavedEjection& saved);
  // Serializes the ejection of `name`, for the world's journal. `name` must have been ejected.
  void SaveEjection(const std::string& name, v1::SavedEjection& out) const;

  // Sets how far the streams reduce their detail and frame rate, from their next frames on. No event is lost.
  void Shed(const Shedding& shedding) { context_.shedding = shedding; }
  // Returns the totals of all frames that have been sent.
  const Traffic& traffic() const { return context_.traffic; }
  // These return the numbers of DeltaChains and of recent events held, which determine the publisher's memory use.
  size_t chains() const { return context_.chains.size(); }
  size_t kept_events() const { return context_.history.size(); }
  // Replaces the table of recipe operations, so that a test can give one a later version. Call it before adding any
  // subscriber. The table must outlive the publisher.
  void UseOperationTable(wire::OperationTable table) { context_.chains.UseOperationTable(table); }

  // The remaining functions let a world carry on in another process, where its subscribers can resume.

  // Returns whether the world's current state is the one that was last published.
  bool is_current() const { return context_.history.IsCurrent(context_.world); }
  // Returns a function that writes the rules, ejections and recent events as they are now. That function may run on any
  // thread, as long as the publisher lives.
  std::function<void(v1::SavedBroadcast&)> SaveLater() const;
  // Loads what SaveLater wrote. Call it before anything else, with the world as it was when it was saved.
  absl::Status Load(const v1::SavedBroadcast& saved);
  // Starts recording events even though nobody is subscribed, so that streams from before a restart can resume.
  void ExpectSubscribers();
  // If the world has been restored to a time that its subscribers cannot follow, closes their streams and gives the
  // world a new id. Returns whether it did so.
  bool StartAfreshIfRestored();
  // Returns the id that frames carry. A stream can resume only in a world of the same id.
  uint64_t world_id() const { return context_.world_id; }
  void SetWorldId(uint64_t id) { context_.world_id = id; }

 private:
  // Checks a new subscription against the limits and the ejections, and normalizes its interest.
  absl::Status Check(Subscription& subscription, const Ticket& ticket);
  // Drops the dictionary's terms that no DeltaChain uses. It must be called whenever assets may have been freed.
  void ForgetUnusedTerms() { context_.dictionary.ForgetAllBut(context_.chains.TermsInUse()); }
  // Sends a frame to each subscriber in `ready` that is within its time budget, and defers the others.
  void Serve(std::vector<Subscriber*> ready);
  // Closes the streams in `streams_to_close_`.
  void RemoveRefused();
  // Returns the sinks of the subscribers called `name`.
  const std::set<const FrameSink*>& SinksOf(const std::string& name) const;
  // Plans, encodes and sends a frame of the current tick for each of `subscribers`.
  void SendFrames(std::span<Subscriber* const> subscribers);

  Broadcast::Clock clock_;
  StreamContext context_;
  FileStore files_;
  Ejections ejections_;
  TokenViews token_views_;                                 // Limits how far back each viewer may resume.
  WorkShares shares_{clock_, context_.world.tick_rate()};  // Each viewer's time budget for building frames.
  bool has_deferred_ = false;
  // Streams that must end, and why. They are removed once the current batch of frames have been sent.
  std::map<const FrameSink*, absl::Status> streams_to_close_;
  std::map<const FrameSink*, Subscriber> subscribers_;
  std::map<std::string, std::set<const FrameSink*>> sinks_by_name_;
};

}  // namespace posecast
