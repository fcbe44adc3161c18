// Turns the movement of a clip's playhead into events, curve samples and root motion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "posecast/graph/clips/twin_events.h"
#include "posecast/graph/runtime/context.h"

namespace posecast::graph {

// How a playhead moved in one advance. Times are seconds in the direction of play, so 0 is a reversed clip's end.
struct Sweep {
  double from = 0;
  double to = 0;
  int64_t wraps = 0;  // How many times the playhead crossed the seam, where a loop's end meets its start.
  bool loops = false;
  bool reversed = false;
  bool is_first = false;  // Whether this is the first advance, which also meets the events at `from` itself.
  // The playhead may change speed once in an advance, as when it stops at the clip's end. It had gone `knee_distance`
  // at `knee_fraction` of the advance, and moved steadily before and after.
  double knee_distance = 0;
  double knee_fraction = 0;
  // How far the playhead has to go from `from` until the next loop of its clock begins. A synced clip's clock is that
  // of its group.
  double next_loop_distance = std::numeric_limits<double>::infinity();
  int64_t first_loop = 0;  // The loops that a synced clip had made before the sweep.
};

// A rig's clip as one node of a program uses it. It holds no time: the node tells it how the playhead has moved.
struct ClipPlayer {
  const RigClip* clip = nullptr;
  uint16_t index = 0;                 // The clip's index in the program's library.
  uint32_t first_event = 0;           // The index of the clip's first event in the program's event_types.
  uint32_t origin = 0;                // The origin of the node.
  const TwinEvents* twins = nullptr;  // Null unless the clip is synced, and some of its events have twins.

  // Converts a time in the clip to the time of its keys and curves, which is the one that users see.
  double ToFileTime(double time) const { return time + clip->skipped; }

  // Samples the events that the sweep meets and the curves where it ends, and returns its root motion.
  Motion Play(const Context& context, const Branch& branch, const Sweep& sweep) const {
    const bool is_simple = sweep.wraps == 0 && !sweep.reversed;
    if (is_simple ? MayMeetEvents(context, sweep.from, sweep.to) : !clip->events.empty())
      SampleEvents(context, branch, sweep);
    if (!clip->curves.empty()) SampleCurves(context, branch, sweep.reversed ? clip->duration() - sweep.to : sweep.to);
    return !clip->root.empty() && branch.moves && branch.weight > 0 ? RootMotion(sweep) : Motion();
  }

  // Returns whether Play would do nothing for a playhead that goes forwards from one time to the other, within one
  // loop.
  bool IsQuiet(const Context& context, double from, double to) const {
    return clip->curves.empty() && clip->root.empty() && !MayMeetEvents(context, from, to);
  }
  // Returns false only if such a playhead meets no event. It is quick, and may return true although it meets none.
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
  void SampleEvents(const Context& context, const Branch& branch, const Sweep& sweep) const;
  void SampleCurves(const Context& context, const Branch& branch, double time) const;
  Motion RootMotion(const Sweep& sweep) const;
};

}  // namespace posecast::graph
