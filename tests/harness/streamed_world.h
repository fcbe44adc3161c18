// A world and its subscribers in one process, for testing streams without a network or a real clock.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/worlds.h"
#include "posecast/stream/broadcast.h"
#include "posecast/stream/publisher.h"
#include "posecast/wire/frame.h"

namespace posecast::test {

// A subscriber that keeps the frames that it is sent. It decodes them only when they are asked for, and throws if it
// cannot.
class TestSubscriber final : public FrameSink {
 public:
  TestSubscriber(const World& world, const ClipStore& clips);

  void Send(std::string frame) override;
  void Close(absl::Status why) override { closed = std::move(why); }
  size_t unsent() const override { return 0; }

  // Returns the encoded frames that it has been sent since the last Forget. frames(), last(), events() and bytes()
  // cover the same frames.
  const std::vector<std::string>& sent() const { return sent_; }
  const std::vector<Frame>& frames();
  const Frame& last() { return frames().back(); }
  std::vector<Event> events();
  // Returns the total size of the encoded frames.
  size_t bytes() const;
  // Decodes the frames so far, since later ones build on them, and then drops them.
  void Forget();
  // Returns the newest frame, and forgets them all.
  Frame TakeLast();

  // Returns the world's tick when the newest frame was sent.
  uint64_t sent_tick() const { return sent_tick_; }

  bool acknowledges = true;  // Whether its newest frame is acknowledged after every tick.
  absl::Status closed;       // Why the broadcast ended the stream, or OK if it has not.

 private:
  const World& world_;
  FrameDecoder decoder_;
  std::vector<std::string> sent_;
  std::vector<Frame> frames_;
  uint64_t sent_tick_ = 0;
};

// A world with its broadcast and subscribers. There is no network, and the clock moves only with the ticks.
class StreamedWorld {
 public:
  explicit StreamedWorld(World watched);
  StreamedWorld(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options)
      : StreamedWorld(NewWorld(std::move(catalog), options)) {}

  // Spawn and Send throw if the world refuses them.
  CharacterId Spawn(const glm::dvec3& position = {}, const std::string& graph = "main");
  void Send(CharacterId id, const Command& command);

  // Adds a subscriber, which lives as long as this object.
  TestSubscriber& Join(Subscription subscription = {}, const Ticket& ticket = {});
  // Steps the world and publishes the tick, `ticks` times.
  void Tick(int ticks = 1);
  // Advances the clock by one tick, sends the frames, and acknowledges them. Call this after stepping `world` directly.
  void Publish();

  double now = 0;  // The broadcast's clock, in seconds.
  ClipStore clips;
  World world;
  Broadcast broadcast;

 private:
  std::vector<std::shared_ptr<TestSubscriber>> watchers_;
};

}  // namespace posecast::test
