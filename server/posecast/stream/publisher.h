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

// Keeps a world's subscribers, and runs each tick's publishing: it records the tick's events, asks each subscriber that
// is ready to plan a frame, encodes every character that any of them wants once, and has them send. It belongs to the
// world's thread.
class Publisher {
 public:
  Publisher(const WorldView& world, ClipStore& clips, Broadcast::Clock clock);

  // Broadcast passes these on, and describes them.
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

  // Replaces the ticket of a stream whose token has been renewed, or closes the sink if that token is barred.
  void Renew(const FrameSink& sink, Ticket ticket);
  // Sends the frames that were deferred for being beyond their viewers' shares of the work, as far as the pool of time
  // allows. It begins no frame after `most_seconds`. Call it after each tick, and now and then in a world that stands
  // still.
  void SendDeferred(double most_seconds = std::numeric_limits<double>::infinity());
  // Returns whether SendDeferred may have something to send.
  bool has_deferred() const { return has_deferred_; }
  // These read and write one name's ejection, for the world's journal. The name to save must have been ejected.
  void RestoreEjection(const v1::SavedEjection& saved);
  void SaveEjection(const std::string& name, v1::SavedEjection& out) const;

  // Sets how much detail and how many frames the streams give up, from their next frames on. No event is lost by it.
  void Shed(const Shedding& shedding) { context_.shedding = shedding; }
  // Returns the totals of all frames that have been sent.
  const Traffic& traffic() const { return context_.traffic; }
  // These return the numbers of delta chains and of recent events that it holds, which its memory grows with.
  size_t chains() const { return context_.chains.size(); }
  size_t kept_events() const { return context_.history.size(); }
  // Lets a test say that an operation is of a later recipe version than it is. Call it before adding any subscriber.
  // The table must outlive the publisher.
  void UseOperationTable(wire::OperationTable table) { context_.chains.UseOperationTable(table); }

  // The remaining functions let a world carry on in another process, where its subscribers can resume.

  // Returns whether the world's present state is the one that was last published.
  bool is_current() const { return context_.history.IsCurrent(context_.world); }
  // Returns a function that writes the rules, ejections and recent events as they are now. That function may run on any
  // thread, as long as the publisher lives.
  std::function<void(v1::SavedBroadcast&)> SaveLater() const;
  // Loads what SaveLater wrote. Call it before anything else, with the world as it was when it was saved.
  absl::Status Load(const v1::SavedBroadcast& saved);
  // Starts to keep events as if a subscriber had just left, so that streams from before a restart can resume.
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
  // Drops the terms that no chain uses. It must be called whenever assets may have been freed.
  void ForgetUnusedTerms() { context_.dictionary.ForgetAllBut(context_.chains.TermsInUse()); }
  // Sends a frame to each of these whose share of the work allows it, and defers the others.
  void Serve(std::vector<Subscriber*> ready);
  // Closes the streams in `refused_`.
  void RemoveRefused();
  const std::set<const FrameSink*>& SinksOf(const std::string& name) const;
  // Plans, encodes and sends a frame of the present tick for each of these subscribers.
  void SendFrames(std::span<Subscriber* const> subscribers);

  Broadcast::Clock clock_;
  StreamContext context_;
  Ejections ejections_;
  TokenViews token_views_;
  WorkShares shares_{clock_, context_.world.tick_rate()};
  bool has_deferred_ = false;
  // Streams that must end, and why. They are removed once the frames in hand have been sent.
  std::map<const FrameSink*, absl::Status> refused_;
  std::map<const FrameSink*, Subscriber> subscribers_;
  std::map<std::string, std::set<const FrameSink*>> sinks_by_name_;
};

}  // namespace posecast
