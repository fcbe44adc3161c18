// The playhead of a clip that keeps its own time, and follows no sync group.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

// How long a clip is, and whether it loops. A clip of no length never loops.
struct ClipLength {
  ClipLength(const RigClip& clip, bool wants_to_loop)
      : duration(clip.duration()), loops(wants_to_loop && duration > kTimeTolerance) {}

  double duration;  // Seconds.
  bool loops;
};

// Holds a clip's playhead, in a field of the character's state. The playhead counts seconds in the direction of play,
// so 0 is the end of a reversed clip. It is never rounded while the clip loops, so it does not drift.
class ClipClock {
 public:
  // Returns the time in the clip, in seconds from its start whichever way it plays.
  double time(const ClipLength& clip) const {
    const double ahead = std::max(playhead_, 0.0);
    return reversed_ ? clip.duration - ahead : ahead;
  }
  const bool& reversed() const { return reversed_; }
  // Returns whether the clock has not advanced since it started.
  bool is_fresh() const { return fresh_; }
  // Returns the number of loops completed. It can be fractional once the direction of play has changed.
  double laps() const { return laps_; }

  // Returns whether the clock's fields are in range for `clip`. This validates a clock from a snapshot.
  bool IsValid(const ClipLength& clip) const {
    return std::abs(playhead_) <= 2 * (clip.duration + kTimeTolerance) && kAnyCount(laps_) && kAnyFlag(reversed_) &&
           kAnyFlag(fresh_);
  }

  // Starts the clock at `progress`, where 1 is one whole play of the clip. With `is_fresh`, the first advance also
  // fires the events at exactly the starting time.
  void Start(const ClipLength& clip, double progress, bool reversed, bool is_fresh = true) {
    reversed_ = reversed;
    fresh_ = is_fresh;
    laps_ = clip.loops ? std::floor(progress) : 0;
    MoveTo(clip, (progress - laps_) * clip.duration);
  }

  // Advances the playhead by `seconds`, and returns the interval of the clip that it crossed.
  Sweep Advance(const ClipLength& clip, double seconds) {
    POSECAST_ASSERT(seconds >= 0);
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

  // The fast path of Advance and ClipPlayer::Play, for the common tick on which the playhead moves forwards without
  // reaching an event or the end, in a clip with no curves or root motion. Otherwise it does nothing, and returns
  // false.
  bool TryAdvanceQuietly(const ClipLength& clip, double seconds, const ClipPlayer& player, const Context& context) {
    const double ahead = playhead_ + seconds;
    if (reversed_ || fresh_ || ahead >= clip.duration - kTimeTolerance || !player.IsQuiet(context, playhead_, ahead))
      return false;
    playhead_ = ahead;
    return true;
  }

  // Returns a zero-length sweep at the playhead, which keeps a paused clip's windows open.
  Sweep Hold(const ClipLength& clip) const {
    return {.from = playhead_, .to = playhead_, .loops = clip.loops, .reversed = reversed_};
  }

  // Sets the direction of play, and keeps the time in the clip.
  void SetDirection(const ClipLength& clip, bool reversed) {
    if (reversed == std::exchange(reversed_, reversed)) return;
    // A loop's progress is the time that it has played, which a change of direction must not alter.
    if (clip.loops) laps_ += (2 * playhead_ - clip.duration) / clip.duration;
    MoveTo(clip, clip.duration - playhead_);
  }

  // Seeks to `time` in the clip, without firing the events on the way.
  void Jump(const ClipLength& clip, double time) {
    Start(clip, clip.duration > 0 ? (reversed_ ? clip.duration - time : time) / clip.duration : 0, reversed_, false);
  }

  // Migrates a clock from an old snapshot, whose clip has since had `skipped` seconds trimmed from its start. `clip`
  // has the new length.
  void Skip(const ClipLength& clip, double skipped) {
    if (!kAnyFlag(reversed_)) return;
    playhead_ = reversed_ ? std::min(playhead_, clip.duration) : std::max(playhead_ - skipped, 0.0);
  }

  // Returns true only if the clip is unfinished and clearly has not reached `progress`. This is a cheap test for
  // Node::IsShortOf.
  bool IsShortOf(const ClipLength& clip, double progress) const {
    return laps_ == 0 && playhead_ < std::min(progress, 1.0) * clip.duration - 2 * kTimeTolerance &&
           clip.duration > kTimeTolerance;
  }

  // Returns the timing of a node that has this clock and plays at `speed`.
  Timing timing(const ClipLength& clip, double speed, uint32_t origin) const {
    if (clip.duration <= kTimeTolerance) return {};
    const double progress = laps_ + playhead_ / clip.duration;
    const double tolerance = kTimeTolerance / clip.duration;
    return {progress, speed > 0 ? clip.duration / speed : 0, progress >= 1 - tolerance, tolerance, clip.loops, origin};
  }

 private:
  // Sets the playhead to `ahead` seconds, wrapped if the clip loops and clamped if not. Returns the number of wraps.
  int64_t MoveTo(const ClipLength& clip, double ahead) {
    int64_t wraps = 0;
    for (; clip.loops && ahead >= clip.duration - kTimeTolerance; ahead -= clip.duration) ++wraps;
    playhead_ = ahead >= clip.duration - kTimeTolerance ? clip.duration : ahead;
    laps_ += static_cast<double>(wraps);
    return wraps;
  }

  double playhead_;
  double laps_;  // The progress, less the playhead's share of the clip.
  bool reversed_;
  bool fresh_;
  std::array<uint8_t, 6> padding_;
};

}  // namespace posecast::graph
