#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "posecast/stream/frame_parts.h"

namespace posecast {

// One subscriber's transport. Neither call may block.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  // A serialized v1::Frame.
  virtual void Send(std::string frame) = 0;
  // Nothing is sent after this.
  virtual void Close(absl::Status why) = 0;
  // How many frames it holds that have not gone out.
  virtual size_t unsent() const = 0;
};

// Who watches a world, and the frames that each gets. It belongs to the world's thread.
//
// A subscriber may have only a few frames unacknowledged, since a transport's own buffers hold many seconds of them.
// While it is behind, its poses are dropped and its events kept; when it acknowledges, it gets the newest tick.
class Broadcast {
 public:
  static constexpr double kUnacknowledgedSeconds = 0.25;
  static constexpr size_t kMaxSubscribers = 10'000;
  static constexpr size_t kMaxKeptEventBytes = size_t{16} << 20;

  explicit Broadcast(const World& world);

  // Sends the present tick at once, without its events; or closes the sink. No `characters` means all.
  void Add(std::shared_ptr<FrameSink> sink, std::vector<CharacterId> characters);
  void Acknowledge(const FrameSink& sink, uint64_t tick);
  // Closes the sink, if it is still a subscriber.
  void Remove(const FrameSink& sink, const absl::Status& why);
  void RemoveAll(const absl::Status& why);

  // The second half of a tick, after World::Advance.
  void Publish();

  size_t size() const { return subscribers_.size(); }

 private:
  struct Subscriber {
    std::shared_ptr<FrameSink> sink;
    std::vector<CharacterId> characters;  // By id.
    std::deque<uint64_t> unacknowledged;  // Ticks.
    uint64_t sent_tick = 0;
    std::set<uint64_t> known_rigs;
    std::string kept_events;
    std::vector<uint32_t> view;  // For the frame being made: places in World::characters().
  };

  bool HasRoom(const Subscriber& subscriber) const;
  void KeepEvents(Subscriber& subscriber) const;
  void FindView(Subscriber& subscriber) const;
  void SendFrames(std::span<Subscriber* const> subscribers);

  const World& world_;
  FrameParts parts_;
  size_t window_;
  std::map<const FrameSink*, Subscriber> subscribers_;
};

}  // namespace posecast
