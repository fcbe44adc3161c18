// One subscriber's stream: when it gets a frame, and which characters and events go into that frame.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/stream/frame_sink.h"
#include "posecast/stream/stream_context.h"
#include "posecast/stream/subscriber/budget.h"
#include "posecast/stream/subscriber/frame_writer.h"
#include "posecast/stream/subscriber/pacer.h"
#include "posecast/stream/ticket.h"
#include "posecast/stream/visibility/view.h"
#include "posecast/wire/status.h"

namespace posecast {

// The server's state for one subscriber's stream. Frames are made in three stages: every subscriber runs Plan, then all
// the characters that they requested are encoded, and then every subscriber runs Send. Only the world's thread may use
// it.
class Subscriber {
 public:
  // `subscription` must have been validated. `ticket` holds the restrictions of the subscriber's token. No event from
  // before the tick `view_since` is sent. `now` is in seconds, on the broadcast's clock.
  Subscriber(StreamContext& context, std::shared_ptr<FrameSink> sink, Subscription subscription, Ticket ticket,
             uint64_t view_since, double now);

  const std::string& name() const { return subscription_.name; }
  FrameSink& sink() const { return *sink_; }
  // Returns the tick of its last frame.
  uint64_t sent_tick() const { return sent_tick_; }
  SubscriberStatus status() const;
  // Returns whether the subscriber is an untrusted client, whose work and frames are limited.
  bool is_viewer() const { return ticket_.viewer.has_value(); }
  // Returns by how many ticks its next frame is late.
  uint64_t ticks_overdue() const {
    return std::max(context_.history.last_tick() - sent_tick_, uint64_t{interval_}) - interval_;
  }
  // Returns whether the game or the subscriber's token confines it to a radius.
  bool has_radius_bound() const;
  // Returns the size of its last frame.
  size_t frame_bytes() const { return frame_bytes_; }
  // Returns an estimate of the CPU cost of its last frame. One unit is about the cost of posing and encoding one
  // character.
  double work() const { return work_; }

  void SetInterest(Interest interest) { subscription_.interest = std::move(interest); }
  // Replaces the subscriber's restrictions with `ticket`, after its token has been renewed.
  void SetTicket(Ticket ticket);
  // Keeps the stream within what a congested link carries in a second, or lifts that limit if it is 0.
  void SetLinkRate(double bytes_per_second);
  // Records that the client has acknowledged every frame up to `tick`.
  void Acknowledge(uint64_t tick, double now);

  // Refills the bandwidth budget for one tick, and tells the pacer if a due frame is being withheld. Call it once a
  // tick. Returns IsReady().
  bool StartTick();
  // Returns whether to send a frame now: one is due, and flow control, the budget and the sink all have room for it.
  bool IsReady() const;
  // Updates the view, gathers the events, and asks for the characters to be encoded. It fails if a viewer has too many
  // characters in view, and the stream must then end.
  absl::Status Plan();
  // Writes and sends the planned frame, once its characters have been encoded. If the frame would have an operation
  // that the client cannot decode, it sends nothing and fails, and the stream must then end.
  absl::Status Send(double now);

 private:
  // Returns the interest in effect: the one in the subscriber's view rule if there is one, or else the one it asked
  // for.
  const Interest& interest() const;
  // Decides who is in view on this tick, and fills in `plan_`.
  void UpdateViewAndEvents();
  // Returns the characters to leave out of this frame, because `filter` hid them on some tick since the last frame.
  // Returns nullopt if the history cannot tell, or if a viewer has too much to catch up on.
  std::optional<std::vector<CharacterId>> FindWithheld(const VisibilityFilter& filter);
  // Returns whether a gap of `ticks` since the last frame makes this a catch-up frame, whose work is limited for a
  // viewer. A stream's first frame always counts as one.
  bool HasLagged(uint64_t ticks) const;
  // Returns whether its send rate, and the world's shedding, call for a frame on this tick.
  bool IsDue() const;
  // Puts `visible` on the DeltaChain for its current rig and tier, and requests an update if one is due in this frame
  // or `is_needed`.
  void WantUpdate(VisibleCharacter& visible, bool is_needed);
  // Collects the frame's events into `plan_`. If `has_all_ticks` is false, the ticks since the last frame are reported
  // as missed instead.
  void GatherEvents(const View::Request& request, bool has_all_ticks);
  // Adds a synthetic event of `phase` for each open window of character `id`: a begin as the character enters the view,
  // or an end as it leaves.
  void AddOpenWindows(CharacterId id, EventPhase phase);
  // Fails if a character's current recipe uses an operation that is too new for the client. If only an update that the
  // client missed does, it arranges to send a key instead.
  absl::Status EnforceRecipeVersion();

  StreamContext& context_;
  std::shared_ptr<FrameSink> sink_;
  Subscription subscription_;
  Ticket ticket_;
  // The ticket as of its last frame, if a renewal has changed the token's view since.
  std::optional<Ticket> earlier_ticket_;
  uint64_t view_since_;  // No event from before this tick may be sent.
  uint32_t interval_;    // The number of ticks from one frame to the next.
  uint32_t stagger_;     // Offsets its frames from other subscribers' when shedding skips frames.
  View view_;
  Pacer pacer_;
  Budget budget_;
  FrameWriter writer_;

  bool has_sent_ = false;
  uint64_t sent_tick_;  // The subscriber has had the events up to this tick.
  uint64_t acknowledged_tick_ = sent_tick_;
  Traffic traffic_;
  size_t frame_bytes_ = 0;
  double work_ = 0;

  FramePlan plan_;  // The frame that is being made.
};

}  // namespace posecast
