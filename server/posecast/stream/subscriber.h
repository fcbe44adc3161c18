#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "posecast/stream/budget.h"
#include "posecast/stream/chains.h"
#include "posecast/stream/ejections.h"
#include "posecast/stream/event_history.h"
#include "posecast/stream/pacer.h"
#include "posecast/stream/plain_characters.h"
#include "posecast/stream/view.h"
#include "posecast/wire/frame.h"
#include "posecast/wire/status.h"

namespace posecast {

// One subscriber's transport. No call may block.
class FrameSink {
 public:
  virtual ~FrameSink() = default;

  // A serialized v1::Frame. Each must reach one FrameDecoder, in order.
  virtual void Send(std::string frame) = 0;
  // Nothing is sent after this.
  virtual void Close(absl::Status why) = 0;
  // How many frames it holds that have not gone out.
  virtual size_t unsent() const = 0;
};

uint64_t NewWorldId();

// What a subscriber's token has said of it.
struct Ticket {
  // Only a viewer has this. A viewer is not trusted: it can be barred, and the work that it causes is bounded.
  std::optional<TokenStamp> viewer;
  std::optional<Interest> view;  // The most that it may see, with its ids in order.
};

// What a world that is short of time gives up.
struct Shedding {
  uint32_t tiers = 0;  // Everyone is this much coarser.
  uint32_t every = 1;  // Each subscriber gets one of this many of its frames.
};

struct Traffic {
  uint64_t frames = 0;
  uint64_t bytes = 0;
};

// What all of a world's subscribers draw their frames from.
struct SharedStreamParts {
  SharedStreamParts(const World& watched, WorldOptions world_options, ClipStore& clips);

  const World& world;
  const WorldOptions options;  // With its tiers.
  uint64_t world_id;
  Shedding shedding;
  Traffic traffic;
  uint32_t joined = 0;
  std::deque<EventType> adopted_types;  // Of the events of an earlier run.
  ViewRules rules;
  EventHistory history{world};
  Grid grid{world};
  Terms terms;
  Chains chains{world, options, terms};
  PlainCharacters plain{world, options};
};

// One stream. A frame is planned, then all that any subscriber wants is encoded, and then it is sent.
class Subscriber {
 public:
  // The subscription must have been checked. It is told no event from before `view_since`, which is a tick.
  Subscriber(SharedStreamParts& shared, std::shared_ptr<FrameSink> sink, Subscription subscription, Ticket ticket,
             uint64_t view_since, double now);

  const std::string& name() const { return subscription_.name; }
  FrameSink& sink() const { return *sink_; }
  uint64_t sent_tick() const { return sent_tick_; }
  SubscriberStatus status() const;
  bool is_viewer() const { return ticket_.viewer.has_value(); }
  uint64_t ticks_overdue() const {
    return std::max(shared_.history.last_tick() - sent_tick_, uint64_t{interval_}) - interval_;
  }
  // Whether the game or its token confines it to a radius.
  bool has_radius_bound() const;
  // These two are of its last frame. A unit of work is about what it takes to pose and encode one character.
  size_t frame_bytes() const { return frame_bytes_; }
  double work() const { return work_; }

  void SetInterest(Interest interest) { subscription_.interest = std::move(interest); }
  void SetTicket(Ticket ticket);
  void Acknowledge(uint64_t tick, double now);

  // Once a tick. Returns IsReady.
  bool Tick();
  // Whether it should be sent a frame of the present tick.
  bool IsReady() const;
  // Fails for a viewer whose frame would be past the limit, and its stream must then end.
  absl::Status Plan();
  void Send(double now);

 private:
  struct Outgoing {
    uint64_t tick;
    WorldEvent event;
    bool is_view_change;
  };

  const Interest& interest() const;
  void UpdateViewAndEvents();
  // Returns who was hidden at some time since its last frame, or nothing if that cannot be told.
  std::optional<std::vector<CharacterId>> FindWithheld(const Sight& sight);
  bool HasLagged(uint64_t ticks) const;
  bool IsDue() const;
  void WantUpdate(Seen& seen);
  void GatherEvents(const View::Wishes& wishes, bool is_whole);
  void AddOpenWindows(CharacterId id, EventPhase phase);
  std::string Header();
  void WritePlain(std::string& frame);
  void WritePacked(std::string& frame);

  SharedStreamParts& shared_;
  std::shared_ptr<FrameSink> sink_;
  Subscription subscription_;
  Ticket ticket_;
  std::optional<Ticket> earlier_ticket_;  // That of its last frame, if a renewal has changed the view since.
  uint64_t view_since_;
  uint32_t interval_;
  uint32_t turn_;  // Staggers its frames among the others', when they are thinned.
  View view_;
  Pacer pacer_;
  Budget budget_;
  Defined defined_;

  bool has_sent_ = false;
  uint64_t sent_tick_;  // It has had the events up to this one.
  uint64_t acknowledged_tick_ = sent_tick_;
  Traffic traffic_;
  size_t frame_bytes_ = 0;
  double work_ = 0;

  // Of the frame being made.
  std::vector<CharacterId> owned_;
  std::vector<Seen> left_;
  std::vector<Outgoing> events_;
  std::optional<MissedTicks> missed_;
};

}  // namespace posecast
