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

// The server's state of one stream. A frame is made in three stages: each subscriber plans its frame, then all that any
// of them wants is encoded, and then each one sends. It belongs to the world's thread.
class Subscriber {
 public:
  // The subscription must have been checked. The subscriber is told no event from before the tick `view_since`. `now`
  // is in seconds, on the broadcast's clock.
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
  // These two return the size of its last frame, and the work that the frame took. A unit of work is about what it
  // takes to pose and encode one character.
  size_t frame_bytes() const { return frame_bytes_; }
  double work() const { return work_; }

  void SetInterest(Interest interest) { subscription_.interest = std::move(interest); }
  // Takes the ticket of a renewed token.
  void SetTicket(Ticket ticket);
  void Acknowledge(uint64_t tick, double now);

  // Adds a tick to the budget, and tells the pacer if a frame is being withheld. Call it once a tick. Returns
  // IsReady().
  bool StartTick();
  // Returns whether the subscriber should be sent a frame of the present tick.
  bool IsReady() const;
  // Updates the view, gathers the events, and asks for the characters to be encoded. It fails for a viewer whose frame
  // would be past the limit, and the stream must then end.
  absl::Status Plan();
  // Writes and sends the planned frame, once its characters have been encoded. If the frame would have an operation
  // that the client cannot decode, it sends nothing and fails, and the stream must then end.
  absl::Status Send(double now);

 private:
  // Returns the interest that applies: its rule's, or else its own.
  const Interest& interest() const;
  // Decides who is in view on this tick, and fills in `plan_`.
  void UpdateViewAndEvents();
  // Returns the characters that were hidden at some time since its last frame, or nothing if that cannot be told.
  std::optional<std::vector<CharacterId>> FindWithheld(const VisibilityFilter& filter);
  // Returns whether a frame that comes `ticks` after the last one counts as catching up.
  bool HasLagged(uint64_t ticks) const;
  // Returns whether its send rate, and the world's shedding, call for a frame on this tick.
  bool IsDue() const;
  // Puts the character on the right chain, and asks for an update if its tier has one in this frame.
  void WantUpdate(VisibleCharacter& visible);
  // Collects the frame's events. Without `has_all_ticks`, the ticks since the last frame are reported as missed
  // instead.
  void GatherEvents(const View::Request& request, bool has_all_ticks);
  // Adds a begin, or an end, for each of the character's open windows, as it enters or leaves the view.
  void AddOpenWindows(CharacterId id, EventPhase phase);
  // Fails if a character's present recipe is too new for the client. Otherwise it makes sure that no missed update that
  // is too new will be sent either.
  absl::Status EnforceRecipeVersion();

  StreamContext& context_;
  std::shared_ptr<FrameSink> sink_;
  Subscription subscription_;
  Ticket ticket_;
  // The ticket as of its last frame, if a renewal has changed the token's view since.
  std::optional<Ticket> earlier_ticket_;
  uint64_t view_since_;
  uint32_t interval_;  // The number of ticks from one frame to the next.
  uint32_t stagger_;   // Spreads its frames among the other subscribers', when those are thinned.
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
