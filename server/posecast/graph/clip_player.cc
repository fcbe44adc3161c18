#include "posecast/graph/clip_player.h"

#include <algorithm>

namespace posecast::graph {
namespace {

// The sweep is moved on by the tolerance, so that an event that near ahead of the playhead counts as reached.
void SampleEvents(const ClipPlayer& player, const Context& context, const Branch& branch, const Sweep& sweep) {
  const bool sees = context.events().Sees(branch);
  const bool delivers = context.events().Delivers(branch);
  if (!sees && !delivers) return;
  const std::vector<ClipEvent>& events = player.clip->events;
  const double duration = player.clip->duration();
  // The loop before the first may have a window that reaches over the seam.
  for (int64_t loop = sweep.loops && sweep.from < player.clip->seam_reach ? -1 : 0; loop <= sweep.wraps; ++loop) {
    const double from = sweep.from - loop * duration + kTimeTolerance;
    const double now = sweep.to + (sweep.wraps - loop) * duration;
    const double to = now + kTimeTolerance;
    const double after = sweep.is_first ? from - 2 * kTimeTolerance : from;
    for (size_t i = 0; i < events.size(); ++i) {
      const size_t index = sweep.reversed ? events.size() - 1 - i : i;
      const ClipEvent& event = events[index];
      if (!(event.type.is_for_graph() ? sees : delivers)) continue;
      double start = sweep.reversed ? duration - event.end : event.time;
      if (start < 0 && sweep.loops) start += duration;
      const double length = event.end - event.time;
      if (start > to) continue;
      const EventKey key = context.Key(player.origin, player.first_event + index);
      if (event.is_window() && start + length > from) {
        const bool left = start + length <= to;
        context.events().Window(branch, key, event.type, left ? 1 : std::max(now - start, 0.0) / length, left);
      } else if (!event.is_window() && loop >= 0 && (loop > 0 || start > after)) {
        context.events().Point(branch, key, event.type);
      }
    }
  }
}

Motion RootMotion(const RigClip& clip, const Sweep& sweep) {
  const double duration = clip.duration();
  const auto between = [&](double from, double to) {
    return sweep.reversed ? clip.root.Between(duration - from, duration - to) : clip.root.Between(from, to);
  };
  if (sweep.wraps == 0) return between(sweep.from, sweep.to);
  Motion motion = between(sweep.from, duration);
  for (int64_t loop = 1; loop < sweep.wraps; ++loop) motion = motion.Then(between(0, duration));
  return motion.Then(between(0, sweep.to));
}

}  // namespace

Motion ClipPlayer::Play(const Context& context, const Branch& branch, const Sweep& sweep) const {
  if (!clip->events.empty()) SampleEvents(*this, context, branch, sweep);
  return !clip->root.empty() && branch.moves && branch.weight > 0 ? RootMotion(*clip, sweep) : Motion();
}

}  // namespace posecast::graph
