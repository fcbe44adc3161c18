#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "posecast/stream/ejections.h"
#include "posecast/stream/subscriber.h"
#include "posecast/stream/token_views.h"
#include "posecast/stream/work_shares.h"

namespace posecast::v1 {
class SavedBroadcast;
class SavedEjection;
}  // namespace posecast::v1

namespace posecast {

// Who watches a world, and the frames that each gets. It knows no transport, and belongs to the world's thread.
//
// While a subscriber is behind, its poses are dropped and its events kept; when it acknowledges, it gets the newest
// tick.
class Broadcast {
 public:
  static constexpr size_t kMaxSubscribers = 10'000;
  // Of one viewer, with room for those that have broken and are not yet known to have.
  static constexpr size_t kMaxStreamsOfAViewer = 16;

  // In seconds.
  using Clock = std::function<double()>;
  static double SteadyClock();

  // Clients of recipes download from `clips`, which must outlive this.
  Broadcast(const World& world, ClipStore& clips, Clock clock = SteadyClock);

  // Sends the present tick at once, unless that is unfinished or is to run again. Like the next two, it closes the sink
  // if what it is given is wrong.
  void Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket = {});
  void Acknowledge(const FrameSink& sink, uint64_t tick);
  void SetInterest(const FrameSink& sink, Interest interest);
  // Closes the sink, if it is still a subscriber.
  void Remove(const FrameSink& sink, const absl::Status& why);
  void RemoveAll(const absl::Status& why);

  // For the subscribers of that name, present and future; or with an empty one, for all that have no rule of their own.
  // Without a rule, it takes theirs away.
  absl::Status SetView(const std::string& name, std::optional<ViewRule> rule);
  // Closes the sinks of that name. `now` is on the clock of tickets.
  absl::Status Eject(const std::string& name, const std::string& reason, double now);

  // After every tick, also one that runs again. Subscribers wait out a rollback of up to 2 s. After any other restore
  // their streams are closed, and what they come back to is a new world.
  void Publish();

  size_t size() const { return subscribers_.size(); }
  std::vector<SubscriberStatus> Describe() const;

  // The rest is for Posecast's own server, and may change in any release.

  // Replaces the ticket of a stream whose token has been renewed, or closes the sink if that token is barred.
  void Renew(const FrameSink& sink, Ticket ticket);
  // Sends the frames that were beyond their viewers' shares, as far as the pool of time allows. It begins none after so
  // many seconds. Call it after each tick, and now and then in a world that stands still.
  void SendDeferred(double most_seconds = std::numeric_limits<double>::infinity());
  bool has_deferred() const { return has_deferred_; }
  void RestoreEjection(const v1::SavedEjection& saved);
  void SaveEjection(const std::string& name, v1::SavedEjection& out) const;

  // From the next frames on. No event is lost by it.
  void Shed(const Shedding& shedding) { shared_.shedding = shedding; }
  const Traffic& traffic() const { return shared_.traffic; }
  // What its memory grows with.
  size_t chains() const { return shared_.chains.size(); }
  size_t kept_events() const { return shared_.history.size(); }

  // For a world that is to carry on elsewhere, with its subscribers: broadcast_saving.cc.

  // Whether it has published the world as that is now.
  bool is_current() const { return shared_.history.IsCurrent(shared_.world); }
  // The result may run on any thread, while this lives.
  std::function<void(v1::SavedBroadcast&)> SaveLater() const;
  // Before anything else, with the world as it was then.
  absl::Status Load(const v1::SavedBroadcast& saved);
  // Keeps events as if someone had just left.
  void ExpectSubscribers();
  // Closes the streams of a world that has left their time, and gives it a new id. Returns whether it had.
  bool StartAfreshIfRestored();
  // Streams resume only in a world of the same id.
  uint64_t world_id() const { return shared_.world_id; }
  void SetWorldId(uint64_t id) { shared_.world_id = id; }

 private:
  absl::Status Check(Subscription& subscription, const Ticket& ticket);
  void ForgetUnusedTerms() { shared_.terms.ForgetAllBut(shared_.chains.TermsInUse()); }
  // Sends a frame to each of these whose share of the work allows it, and defers the others.
  void Serve(std::vector<Subscriber*> ready);
  void RemoveRefused();
  const std::set<const FrameSink*>& SinksOf(const std::string& name) const;
  void SendFrames(std::span<Subscriber* const> subscribers);

  Clock clock_;
  SharedStreamParts shared_;
  Ejections ejections_;
  TokenViews token_views_;
  WorkShares shares_{clock_, shared_.world.tick_rate()};
  bool has_deferred_ = false;
  std::map<const FrameSink*, absl::Status> refused_;  // These are removed once the frames in hand have been sent.
  std::map<const FrameSink*, Subscriber> subscribers_;
  std::map<std::string, std::set<const FrameSink*>> sinks_by_name_;
};

}  // namespace posecast
