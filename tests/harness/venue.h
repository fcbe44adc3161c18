#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/worlds.h"
#include "posecast/stream/broadcast.h"
#include "posecast/stream/publisher.h"
#include "posecast/wire/frame.h"

namespace posecast::test {

// A subscriber in the world's own process. It decodes its frames when they are asked for, and throws if it cannot.
class Watcher final : public FrameSink {
 public:
  Watcher(const World& world, const ClipStore& clips);

  void Send(std::string frame) override;
  void Close(absl::Status why) override { closed = std::move(why); }
  size_t unsent() const override { return 0; }

  // All that it has been sent, or since Forget.
  const std::vector<std::string>& sent() const { return sent_; }
  const std::vector<Frame>& frames();
  const Frame& last() { return frames().back(); }
  std::vector<Event> events();
  size_t bytes() const;
  void Forget();
  // Forgets them too.
  Frame TakeLast();

  uint64_t sent_tick() const { return sent_tick_; }

  bool acknowledges = true;  // After every tick of its venue.
  absl::Status closed;

 private:
  const World& world_;
  FrameDecoder decoder_;
  std::vector<std::string> sent_;
  std::vector<Frame> frames_;
  uint64_t sent_tick_ = 0;
};

// A world and its broadcast with no network, on a clock that only ticks move.
class Venue {
 public:
  explicit Venue(World watched);
  Venue(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options)
      : Venue(NewWorld(std::move(catalog), options)) {}

  // These throw if they are refused.
  CharacterId Spawn(const glm::dvec3& position = {}, const std::string& graph = "main");
  void Send(CharacterId id, const Command& command);

  Watcher& Join(Subscription subscription = {}, const Ticket& ticket = {});
  void Tick(int ticks = 1);
  // What follows a tick of the world.
  void Publish();

  double now = 0;
  ClipStore clips;
  World world;
  Broadcast broadcast;

 private:
  std::vector<std::shared_ptr<Watcher>> watchers_;
};

}  // namespace posecast::test
