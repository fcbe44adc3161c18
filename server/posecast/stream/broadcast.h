// Makes the frames of a world for its subscribers, over any transport. docs/streams.md shows how to use it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/stream/clip_store.h"
#include "posecast/stream/frame_sink.h"
#include "posecast/stream/ticket.h"
#include "posecast/wire/interest.h"
#include "posecast/wire/status.h"
#include "posecast/world/world.h"

namespace posecast {

class Publisher;

// Keeps track of who watches a world, and sends each subscriber its frames. A subscriber is identified by its sink.
// Only the world's thread may use a broadcast.
//
// While a subscriber is behind, its poses are dropped and its events kept. When it acknowledges, it gets the newest
// tick.
class Broadcast {
 public:
  static constexpr size_t kMaxSubscribers = 10'000;
  // The most streams that one viewer may have. It leaves room for broken streams that have not been detected yet.
  static constexpr size_t kMaxStreamsOfAViewer = 16;

  // A function that returns the time in seconds, by which round trips are measured.
  using Clock = std::function<double()>;
  // The default Clock, which reads std::chrono::steady_clock.
  static double SteadyClock();

  // `clips` stores the clips that clients of recipe streams download. Both `clips` and `world` must outlive the
  // broadcast, and `world` must not be assigned to in that time.
  Broadcast(const World& world, ClipStore& clips, Clock clock = SteadyClock);
  ~Broadcast();

  // Adds a subscriber, and sends it the current tick at once, unless that tick is unfinished or a rollback will rerun
  // it. If the subscription is refused, the sink is closed with the reason.
  void Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket = {});
  // Records that the client has processed the frame of `tick`. Acknowledging a tick that was not sent closes the sink.
  void Acknowledge(const FrameSink& sink, uint64_t tick);
  // Replaces the subscriber's interest. An interest that is out of range closes the sink.
  void SetInterest(const FrameSink& sink, Interest interest);
  // Unsubscribes `sink`, and closes it with the status `why`. Does nothing if it is not subscribed.
  void Remove(const FrameSink& sink, const absl::Status& why);
  // Unsubscribes every sink, and closes each with the status `why`.
  void RemoveAll(const absl::Status& why);

  // Sets the view rule for the subscribers called `name`, present and future, or removes it if `rule` is empty. The
  // empty name stands for all subscribers that have no rule of their own.
  absl::Status SetView(const std::string& name, std::optional<ViewRule> rule);
  // Closes the streams of the subscribers called `name`, and bans their existing tokens. `now` is in seconds since
  // 1970, as in a TokenStamp.
  absl::Status Eject(const std::string& name, const std::string& reason, double now);

  // Sends the frames of the tick that has just run. Call it after every tick, including those that a rollback reruns.
  // Subscribers wait out a rollback of up to 2 s. Any other restore closes their streams, and they see a new world when
  // they reconnect.
  void Publish();

  // Returns the number of subscribers.
  size_t size() const;
  // Returns the status of each subscriber.
  std::vector<SubscriberStatus> Describe() const;

  // These return the implementation. They are for Posecast's own server, and may change in any release.
  Publisher& publisher() { return *publisher_; }
  const Publisher& publisher() const { return *publisher_; }

 private:
  std::unique_ptr<Publisher> publisher_;
};

}  // namespace posecast
