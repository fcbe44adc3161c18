#include "posecast/graph/clips/played_clip.h"

#include <cmath>

namespace posecast::graph {
namespace {

// A time that may run past the clip's end (see PlayedClip), split into a count of loops and a time in the clip.
struct InLoop {
  int64_t loop;
  double time;  // Seconds from the clip's start, whichever way it plays.
};

InLoop Wrapped(const PlayedClip& played, double time) {
  const double duration = played.clip->duration();
  const double loop = played.sweep.loops ? std::floor(time / duration) : 0;
  const double ahead = std::clamp(time - loop * duration, 0.0, duration);
  return {static_cast<int64_t>(loop), played.sweep.reversed ? duration - ahead : ahead};
}

}  // namespace

std::optional<PlayedClip::Window> PlayedClip::FindWindow(uint64_t name, double time) const {
  const double duration = clip->duration();
  std::optional<Window> first;
  for (const ClipEvent& event : clip->events) {
    if (event.type.id != name || !event.is_window()) continue;
    Window window =
        sweep.reversed ? Window{duration - event.end, duration - event.time} : Window{event.time, event.end};
    if (sweep.loops) {
      const double shift = duration * (std::floor((time + kTimeTolerance - window.end) / duration) + 1);
      window = {window.start + shift, window.end + shift};
    } else {
      window = {std::max(window.start, 0.0), std::min(window.end, duration)};
    }
    if (window.end <= time + kTimeTolerance || window.start > to() + kTimeTolerance) continue;
    if (!first || window.start < first->start) first = window;
  }
  return first;
}

Motion PlayedClip::MotionBetween(double start, double end) const {
  if (clip->root.empty()) return {};
  if (end < start) return MotionBetween(end, start).To({});
  const InLoop a = Wrapped(*this, start);
  const InLoop b = Wrapped(*this, end);
  const double opening = sweep.reversed ? clip->duration() : 0;
  return clip->root.Across(a.time, b.time, b.loop - a.loop, opening, clip->duration() - opening) * motion_scale;
}

double PlayedClip::PathBetween(double start, double end) const {
  if (clip->root.empty()) return 0;
  const InLoop a = Wrapped(*this, start);
  const InLoop b = Wrapped(*this, end);
  const double along = clip->root.PathTo(b.time) - clip->root.PathTo(a.time);
  return static_cast<double>(b.loop - a.loop) * clip->root.PathTo(clip->duration()) + (sweep.reversed ? -along : along);
}

double PlayedClip::FileTime(double time) const { return Wrapped(*this, time).time + clip->skipped; }

}  // namespace posecast::graph
