#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// How a clip that keeps its own time is played.
struct ClipLength {
  ClipLength(const RigClip& clip, bool wants_to_loop)
      : duration(clip.duration()), loops(wants_to_loop && duration > kTimeTolerance) {}

  double duration;
  bool loops;
};

// The state of such a clip. Its playhead runs in the direction of play, and is never rounded while it loops, so it does
// not drift.
class ClipClock {
 public:
  // In the clip, whichever way it plays.
  double time(const ClipLength& clip) const {
    const double ahead = std::max(playhead_, 0.0);
    return reversed_ ? clip.duration - ahead : ahead;
  }
  const bool& reversed() const { return reversed_; }
  bool is_fresh() const { return fresh_; }
  double laps() const { return laps_; }

  bool IsSound(const ClipLength& clip) const {
    return std::abs(playhead_) <= 2 * (clip.duration + kTimeTolerance) && kAnyCount(laps_) && kAnyFlag(reversed_) &&
           kAnyFlag(fresh_);
  }

  // A fresh clock's first advance includes the time that it starts at.
  void Start(const ClipLength& clip, double progress, bool reversed, bool is_fresh = true) {
    reversed_ = reversed;
    fresh_ = is_fresh;
    laps_ = clip.loops ? std::floor(progress) : 0;
    MoveTo(clip, (progress - laps_) * clip.duration);
  }

  Sweep Advance(const ClipLength& clip, double seconds) {
    Sweep sweep{
        .from = playhead_, .loops = clip.loops, .reversed = reversed_, .is_first = std::exchange(fresh_, false)};
    sweep.wraps = MoveTo(clip, playhead_ + std::min(seconds, kMaxLoopsInTick * clip.duration));
    sweep.to = playhead_;
    if (clip.loops) sweep.next_loop_distance = clip.duration - sweep.from;
    if (playhead_ == clip.duration && seconds > 0) {
      sweep.knee_distance = sweep.to - sweep.from;
      sweep.knee_fraction = std::min(sweep.knee_distance / seconds, 1.0);
    }
    return sweep;
  }

  // What Advance and Play come to on most ticks. Returns false, and does nothing, on the others.
  bool Glide(const ClipLength& clip, double seconds, const ClipPlayer& player, const Context& context) {
    const double ahead = playhead_ + seconds;
    if (reversed_ || fresh_ || ahead >= clip.duration - kTimeTolerance || !player.IsQuiet(context, playhead_, ahead))
      return false;
    playhead_ = ahead;
    return true;
  }

  // A sweep that goes nowhere, and is not its first advance.
  Sweep Hold(const ClipLength& clip) const {
    return {.from = playhead_, .to = playhead_, .loops = clip.loops, .reversed = reversed_};
  }

  void Face(const ClipLength& clip, bool reversed) {
    if (reversed == std::exchange(reversed_, reversed)) return;
    // A loop's progress is the time that it has played, which turning does not change.
    if (clip.loops) laps_ += (2 * playhead_ - clip.duration) / clip.duration;
    MoveTo(clip, clip.duration - playhead_);
  }

  // Goes to a time in the clip, and passes nothing on the way.
  void Jump(const ClipLength& clip, double time) {
    Start(clip, clip.duration > 0 ? (reversed_ ? clip.duration - time : time) / clip.duration : 0, reversed_, false);
  }

  // For a clock whose clip now has `skipped` fewer seconds at its start. `clip` has the new length.
  void Skip(const ClipLength& clip, double skipped) {
    if (!kAnyFlag(reversed_)) return;
    playhead_ = reversed_ ? std::min(playhead_, clip.duration) : std::max(playhead_ - skipped, 0.0);
  }

  bool IsShortOf(const ClipLength& clip, double progress) const {
    return laps_ == 0 && playhead_ < std::min(progress, 1.0) * clip.duration - 2 * kTimeTolerance &&
           clip.duration > kTimeTolerance;
  }

  Timing timing(const ClipLength& clip, double speed, uint32_t origin) const {
    if (clip.duration <= kTimeTolerance) return {};
    const double progress = laps_ + playhead_ / clip.duration;
    const double tolerance = kTimeTolerance / clip.duration;
    return {progress, speed > 0 ? clip.duration / speed : 0, progress >= 1 - tolerance, tolerance, clip.loops, origin};
  }

 private:
  // Returns how many seams lie on the way.
  int64_t MoveTo(const ClipLength& clip, double ahead) {
    int64_t wraps = 0;
    for (; clip.loops && ahead >= clip.duration - kTimeTolerance; ahead -= clip.duration) ++wraps;
    playhead_ = ahead >= clip.duration - kTimeTolerance ? clip.duration : ahead;
    laps_ += static_cast<double>(wraps);
    return wraps;
  }

  double playhead_;
  double laps_;  // Progress, less the playhead's share of the clip.
  bool reversed_;
  bool fresh_;
  std::array<uint8_t, 6> padding_;
};

}  // namespace posecast::graph
