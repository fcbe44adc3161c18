#include "posecast/graph/clips/clip_player.h"

#include <algorithm>

namespace posecast::graph {
namespace {

// Returns the fraction of the advance, from 0 to 1, at which the playhead had covered `distance` seconds of the clip.
// `whole` is the sweep's total distance.
double FractionAt(const Sweep& sweep, double distance, double whole) {
  if (distance <= 0) return 0;
  if (distance <= sweep.knee_distance) return sweep.knee_fraction * distance / sweep.knee_distance;
  if (whole <= sweep.knee_distance) return sweep.knee_fraction;
  return sweep.knee_fraction +
         (1 - sweep.knee_fraction) * (distance - sweep.knee_distance) / (whole - sweep.knee_distance);
}

}  // namespace

// The sweep is shifted forwards by kTimeTolerance, so that an event only that far ahead of the playhead counts as
// reached.
void ClipPlayer::SampleEvents(const Context& context, const Branch& branch, const Sweep& sweep) const {
  EventLog& log = context.events();
  const bool sees = log.Sees(branch);
  if (!sees && !branch.dominant && !log.Delivers(branch)) return;

  const std::vector<ClipEvent>& events = clip->events;
  const double duration = clip->duration();
  if (twins != nullptr) twins->CatchUp(context, branch, *this, sweep);
  // The graph's queries still see an event whose twin has been delivered instead of it.
  Branch undelivered = branch;
  undelivered.dominant = false;
  undelivered.muted = true;

  // The loop before the sweep's first may have a window that reaches over the seam.
  for (int64_t loop = sweep.loops && sweep.from < clip->seam_reach ? -1 : 0; loop <= sweep.wraps; ++loop) {
    const double before = sweep.from - loop * duration;
    const double now = sweep.to + (sweep.wraps - loop) * duration;
    const double from = before + kTimeTolerance;
    const double to = now + kTimeTolerance;
    const double after = sweep.is_first ? before - kTimeTolerance : from;
    const auto fraction_at = [&](double time) { return FractionAt(sweep, time - before, now - before); };

    for (size_t i = 0; i < events.size(); ++i) {
      const size_t which = sweep.reversed ? events.size() - 1 - i : i;
      const ClipEvent& event = events[which];
      if (event.type.kind == EventKind::kFoot && !(sees && log.keeps_feet())) continue;
      double start = sweep.reversed ? duration - event.end : event.time;
      if (start < 0 && sweep.loops) start += duration;
      if (start > to) continue;

      const double length = event.end - event.time;
      const EventKey key = context.Key(origin, first_event + which);
      const bool is_met = event.is_window() ? start + length > from : loop > 0 || (loop == 0 && start > after);
      if (!is_met) continue;
      const bool is_over = start + length <= to;
      const bool is_delivered =
          twins == nullptr || twins->Admit(context, branch, *this, which, sweep.first_loop + loop, is_over);
      // An event at the very end of a clip is the last of its loop, and not the first of the next.
      const double margin = start < duration - kTimeTolerance ? -kTimeTolerance : kTimeTolerance;
      log.set_in_next_loop(start - before > sweep.next_loop_distance + margin);
      if (event.is_window()) {
        log.Window(is_delivered ? branch : undelivered, key, event.type,
                   {is_over ? 1 : std::max(now - start, 0.0) / length, fraction_at(start),
                    is_over ? fraction_at(start + length) : 1, is_over});
      } else {
        log.Point(is_delivered ? branch : undelivered, key, event.type, fraction_at(start));
      }
    }
  }
  log.set_in_next_loop(false);
}

void ClipPlayer::SampleCurves(const Context& context, const Branch& branch, double time) const {
  if (!context.events().Sees(branch)) return;
  for (const FloatCurve& curve : clip->curves) {
    context.events().Curve({curve.id, context.Origin(origin), branch.weight * curve.At(ToFileTime(time))});
  }
}

Motion ClipPlayer::RootMotion(const Sweep& sweep) const {
  const double duration = clip->duration();
  return sweep.reversed ? clip->root.Across(duration - sweep.from, duration - sweep.to, sweep.wraps, duration, 0)
                        : clip->root.Across(sweep.from, sweep.to, sweep.wraps, 0, duration);
}

}  // namespace posecast::graph
