// Delivers twin events as a graph runs. twin_finder.cc pairs them up when the graph is compiled.
#include "posecast/graph/clips/twin_events.h"

#include <algorithm>

#include "posecast/base/assert.h"
#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/runtime/context.h"

namespace posecast::graph {
namespace {

// Returns whether a clip in `branch` delivers an event of `type` on behalf of all its twins. With weighted delivery no
// clip does, since each delivers its own. Graph events are the exception: only the dominant branch ever delivers them.
bool DeliversForTwins(const EventLog& log, const Branch& branch, const EventType& type) {
  if (type.kind == EventKind::kGraph) return branch.dominant && !branch.silent;
  return log.delivery() != Delivery::kWeighted && log.Delivers(branch);
}

// Returns whether the record was written on this tick or the last.
bool IsRecent(const TwinRecord& record, const Context& context) {
  return static_cast<uint32_t>(context.tick()) - record.tick <= 1;
}

}  // namespace

TwinEvents::Occurrence TwinEvents::Find(const Context& context, const Twin& twin, int64_t loop) const {
  POSECAST_ASSERT(!twin.links.empty());
  const int64_t loops = std::ssize(twin.links);
  const int64_t period = loop / loops - (loop % loops < 0 ? 1 : 0);
  const Link& link = twin.links[loop - period * loops];
  return {link.record >= 0 ? &context.memory(records_[link.record]) : nullptr,
          static_cast<uint32_t>(period + link.shift)};
}

void TwinEvents::CatchUp(const Context& context, const Branch& branch, const ClipPlayer& player,
                         const Sweep& sweep) const {
  using enum TwinRecord::Stage;
  EventLog& log = context.events();
  const auto tick = static_cast<uint32_t>(context.tick());
  const double duration = player.clip->duration();
  for (const Twin& twin : twins_) {
    const ClipEvent& event = player.clip->events[twin.event];
    if (!DeliversForTwins(log, branch, event.type)) continue;
    const EventKey key = context.Key(player.origin, player.first_event + twin.event);

    // These times are as in ClipPlayer::SampleEvents, so each event is either met there or handled here.
    for (int64_t loop = sweep.loops ? -2 : 0; loop <= sweep.wraps + (sweep.loops ? 1 : 0); ++loop) {
      const double from = sweep.from - loop * duration + kTimeTolerance;
      const double to = sweep.to + (sweep.wraps - loop) * duration + kTimeTolerance;
      if (event.time - twin.lead > to || event.end + twin.lag < from) continue;
      const Occurrence occurrence = Find(context, twin, sweep.first_loop + loop);
      if (occurrence.record == nullptr || occurrence.IsAt(kDone)) continue;
      TwinRecord& record = *occurrence.record;

      if (event.time > to && occurrence.IsAt(kOpen)) {
        if (log.TakeOver(record.key, key, event.type)) record = {occurrence.number, tick, key, kOpen};
      } else if (event.time > to) {
        const bool is_last_still_open = record.stage == kOpen && IsRecent(record, context);
        if (!is_last_still_open) record = {occurrence.number, tick, key, kAwaited};
      } else if (event.end <= from && occurrence.IsAt(kOpen)) {
        record.stage = kDone;
      } else if (event.end <= from && occurrence.IsAt(kAwaited) && IsRecent(record, context)) {
        record.stage = kDone;
        event.is_window() ? log.Window(branch, key, event.type, {.progress = 1, .begin = 0, .end = 0, .left = true})
                          : log.Point(branch, key, event.type, 0);
      }
    }
  }
}

bool TwinEvents::Admit(const Context& context, const Branch& branch, const ClipPlayer& player, size_t event,
                       int64_t loop, bool is_over) const {
  using enum TwinRecord::Stage;
  const auto twin = std::ranges::lower_bound(twins_, event, {}, &Twin::event);
  const EventType& type = player.clip->events[event].type;
  if (twin == twins_.end() || twin->event != event || !DeliversForTwins(context.events(), branch, type)) return true;
  const Occurrence occurrence = Find(context, *twin, loop);
  if (occurrence.record == nullptr) return true;
  if (occurrence.IsAt(kDone)) return false;

  TwinRecord& record = *occurrence.record;
  const EventKey key = context.Key(player.origin, player.first_event + event);
  // A window that ended while no clip was delivering it does not begin again. One that ended with its state does.
  if (occurrence.IsAt(kOpen) && !context.events().TakeOver(record.key, key, type) && !IsRecent(record, context))
    return false;
  record = {occurrence.number, static_cast<uint32_t>(context.tick()), key, is_over ? kDone : kOpen};
  return true;
}

}  // namespace posecast::graph
