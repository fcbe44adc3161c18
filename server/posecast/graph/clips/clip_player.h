// Turns the movement of a clip's playhead into events, curve samples and root motion.
#pragma once

#include <algorithm>
#include <cstdint>

#include "posecast/graph/clips/sweep.h"
#include "posecast/graph/clips/twin_events.h"
#include "posecast/graph/runtime/context.h"

namespace posecast::graph {

// Produces the events, curve values and root motion of one node's clip. It has no playhead of its own: the node passes
// it a Sweep on each advance.
struct ClipPlayer {
  const RigClip* clip = nullptr;
  uint16_t index = 0;        // The clip's index in the program's library.
  uint32_t first_event = 0;  // The index of the clip's first event in the program's event_types.
  uint32_t origin = 0;       // The origin of the node.
  // The events that the clip shares with others in its sync group (see twin_events.h), or null if there are none.
  const TwinEvents* twins = nullptr;

  // Converts a time in the clip, whose start may have been trimmed for looping, to the time in its source file. Keys,
  // curves and users all use the file's time.
  double ToFileTime(double time) const { return time + clip->skipped; }

  // Samples the events that `sweep` crosses and the curves at its end, and returns the root motion over it.
  Motion Play(const Context& context, const Branch& branch, const Sweep& sweep) const {
    if (ClipWatch& watch = context.workspace().clips; watch.is_on() && branch.moves)
      watch.Add({clip, index, context.library(), branch.dominant, branch.weight, sweep});
    const bool is_simple = sweep.wraps == 0 && !sweep.reversed;
    if (is_simple ? MayMeetEvents(context, sweep.from, sweep.to) : !clip->events.empty())
      SampleEvents(context, branch, sweep);
    if (!clip->curves.empty()) SampleCurves(context, branch, sweep.reversed ? clip->duration() - sweep.to : sweep.to);
    return !clip->root.empty() && branch.moves && branch.weight > 0 ? RootMotion(sweep) : Motion();
  }

  // Returns true if Play would do nothing for a forward sweep from `from` to `to` that does not wrap.
  bool IsQuiet(const Context& context, double from, double to) const {
    return clip->curves.empty() && clip->root.empty() && !context.workspace().clips.is_on() &&
           !MayMeetEvents(context, from, to);
  }
  // Returns whether a forward sweep from `from` to `to`, which does not wrap, may cross an event. This is a quick,
  // conservative test: it can return true when no event is crossed.
  bool MayMeetEvents(const Context& context, double from, double to) const {
    const RigClip::Stretch* next = clip->stretches.data() + (context.events().keeps_feet() ? 0 : clip->foot_events);
    const RigClip::Stretch* end = clip->stretches.data() + clip->stretches.size();
    if (next == end) return false;
    if (from < clip->seam_reach || (twins != nullptr && twins->IsNear(from, to))) return true;
    for (; next != end; ++next) {
      if (std::max(next->start, from - 2 * kTimeTolerance) <= std::min(next->end, to + 2 * kTimeTolerance)) return true;
    }
    return false;
  }
  // Adds each point event and window that `sweep` crosses to the context's event log.
  void SampleEvents(const Context& context, const Branch& branch, const Sweep& sweep) const;
  // Adds each curve's value at `time`, scaled by the branch's weight, to the context's event log.
  void SampleCurves(const Context& context, const Branch& branch, double time) const;
  // Returns the root's movement over `sweep`, accumulated across any wraps.
  Motion RootMotion(const Sweep& sweep) const;
};

}  // namespace posecast::graph
