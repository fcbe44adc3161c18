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

// Keeps track of who watches a world, and sends each subscriber its frames. A subscriber is known by its sink. Only the
// world's thread may use a broadcast.
//
// While a subscriber is behind, its poses are dropped and its events kept. When it acknowledges, it gets the newest
// tick.
class Broadcast {
 public:
  static constexpr size_t kMaxSubscribers = 10'000;
  // The most streams that one viewer may have. It leaves room for streams that have broken and are not yet known to
  // have.
  static constexpr size_t kMaxStreamsOfAViewer = 16;

  // A function that returns the time in seconds, by which round trips are measured.
  using Clock = std::function<double()>;
  static double SteadyClock();

  // Clients of recipes download from `clips`. Both it and the world must outlive the broadcast, and no other world may
  // be assigned to that one meanwhile.
  Broadcast(const World& world, ClipStore& clips, Clock clock = SteadyClock);
  ~Broadcast();

  // Adds a subscriber, and sends it the present tick at once, unless that tick is unfinished or is to run again. If the
  // subscription is refused, the sink is closed with the reason.
  void Add(const std::shared_ptr<FrameSink>& sink, Subscription subscription, const Ticket& ticket = {});
  // Says that the client has dealt with the frame of that tick. A tick that has not been sent closes the sink.
  void Acknowledge(const FrameSink& sink, uint64_t tick);
  // Replaces the subscriber's interest. An interest that is out of range closes the sink.
  void SetInterest(const FrameSink& sink, Interest interest);
  // Closes the sink with that status, if it is still a subscriber.
  void Remove(const FrameSink& sink, const absl::Status& why);
  void RemoveAll(const absl::Status& why);

  // Sets the rule for the subscribers of that name, present and future, or removes it if `rule` is empty. The empty
  // name stands for all subscribers that have no rule of their own.
  absl::Status SetView(const std::string& name, std::optional<ViewRule> rule);
  // Closes the sinks of that name, and bars the tokens that it had. `now` is in seconds since 1970, as in a TokenStamp.
  absl::Status Eject(const std::string& name, const std::string& reason, double now);

  // Sends the frames of the tick that has just run. Call it after every tick, also one that runs again. Subscribers
  // wait out a rollback of up to 2 s. After any other restore their streams are closed, and they come back to a new
  // world.
  void Publish();

  // Returns the number of subscribers.
  size_t size() const;
  // Returns how each subscriber is doing.
  std::vector<SubscriberStatus> Describe() const;

  // These are for Posecast's own server, and may change in any release.
  Publisher& publisher() { return *publisher_; }
  const Publisher& publisher() const { return *publisher_; }

 private:
  std::unique_ptr<Publisher> publisher_;
};

}  // namespace posecast
