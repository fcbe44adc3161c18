// Keeps clips of different lengths in step, such as a walk and a run.
//
// A clip's sync markers divide it into intervals called spans. The clips of a sync group, called its *followers*, share
// one position that is measured in spans, so they all pass their markers together.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/clips/twin_events.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

struct ClipPlayer;
struct Timing;

// The playback position that a sync group's clips share, measured in spans.
struct SyncPosition {
  // These two convert from and to a single number of spans.
  static SyncPosition At(double spans) { return {static_cast<int64_t>(spans), spans - std::floor(spans)}; }
  double in_spans() const { return static_cast<double>(span) + fraction; }
  bool IsValid() const { return span >= 0 && kAnyCount(static_cast<double>(span)) && kAnyWeight(fraction); }

  int64_t span = 0;     // The spans that have been completed. It keeps growing as the clips loop.
  double fraction = 0;  // How far the position is through the next span, from 0 to 1.
};

// The point in its animation at which a node starts playing.
struct StartOffset {
  // Returns the offset for a node that resumes after a reload, at the `progress` that it had before.
  static StartOffset Resuming(double progress) { return {.progress = progress, .continues = true, .resumes = true}; }

  double progress = 0;             // 0 is the start, and 1 is the end of the first loop.
  std::optional<double> position;  // A position in spans, which a loop with sync markers takes instead of `progress`.
  // Whether the node takes over the phase of another node, which has already fired the events at this point.
  bool continues = false;
  // Whether the other node is this node's version from before a reload. `progress` is then in the direction of play.
  bool resumes = false;
};

// How a sync group's position moved in one advance.
struct SyncUpdate {
  SyncPosition from;
  SyncPosition to;
  bool is_first = false;  // Whether this is the first advance, which also fires the events exactly at `from`.
  // The fraction of the advance at which the position left the span that it began in, or 0 if it did not.
  double first_span_share = 0;
  // The fraction of the advance at which a group that plays once reached its end, or 0 if it did not.
  double end_share = 0;
};

// A loop count, and a time in seconds within that loop. Just after a wrap, `time` can be up to kTimeTolerance below 0.
struct LoopTime {
  int64_t loop = 0;
  double time = 0;
};

// The spans of one clip in a sync group. It converts between the group's position and the clip's own time. Most methods
// may be called only after SyncGroup::Complete.
class ClipSpans {
 public:
  // `as_loop` is played instead of `clip` if the group turns out to loop.
  ClipSpans(const RigClip& clip, const RigClip& as_loop, bool wants_to_loop)
      : clip_(&clip), as_loop_(&as_loop), loops_(wants_to_loop) {}

  // Returns the spans of a looping clip that has sync markers but is in no group.
  static ClipSpans Alone(const RigClip& clip);

  const RigClip& clip() const { return *clip_; }
  size_t index() const { return index_; }  // The follower's index in its group.

  // Returns whether the clip really loops, which depends on the other clips of its group.
  bool loops() const { return loops_; }
  // Returns how many seconds the group's span number `span` lasts in this clip.
  double Length(int64_t span) const { return OwnLength(Divide(span).rem); }
  // Returns how many seconds one loop of the group lasts in this clip.
  double cycle_length() const { return cycle_length_; }
  // Returns the time that the clip shows at the group's position.
  LoopTime TimeAt(SyncPosition position) const {
    const std::lldiv_t span = Divide(position.span);
    LoopTime at{span.quot, starts_[span.rem] + position.fraction * OwnLength(span.rem)};
    if (!loops_) return {0, at.loop > 0 ? duration_ : at.time};
    for (; at.time >= duration_ - kTimeTolerance; at.time -= duration_) ++at.loop;
    return at;
  }
  // The inverse of TimeAt, for a clip that loops. The result is in spans, and is never negative.
  double PositionOf(LoopTime time) const;
  // These two return the number of spans in one loop of the clip, and in one loop of its group.
  int64_t count() const { return count_; }
  int64_t group_spans() const { return group_spans_; }

  // SpansAt converts a time in the clip to a position in spans, and SecondsAt converts back. Neither wraps its result.
  // For a looping clip, the values may be negative.
  double SpansAt(double seconds) const;
  double SecondsAt(double spans) const;

 private:
  friend class SyncGroup;

  // Returns the seconds in span `own` of the clip, which must be less than count().
  double OwnLength(int64_t own) const { return starts_[own + 1] - starts_[own]; }
  // Splits the span number `span` into whole loops (`quot`) and a span within the clip (`rem`). Nearly all gaits have
  // two spans, so that case avoids the slow division.
  std::lldiv_t Divide(int64_t span) const {
    POSECAST_ASSERT(count() > 0);
    if (count() <= 2) return {.quot = span >> (count() - 1), .rem = span & (count() - 1)};
    return {.quot = span / count(), .rem = span % count()};
  }
  // Computes the spans from the clip's markers. A clip without markers is divided evenly into `group_spans` spans.
  void Cut(int64_t group_spans, bool plays_once);

  const RigClip* clip_;
  const RigClip* as_loop_;
  double duration_ = 0;
  int64_t count_ = 0;
  int64_t group_spans_ = 0;
  size_t index_ = 0;
  bool loops_;
  // The time at which each span starts, and then the end of the last. The times ascend from the first marker, and go on
  // past the loop's seam.
  std::vector<double> starts_;
  double cycle_length_ = 0;
};

// One clip of a sync group, and its blend weight.
struct WeightedSpans {
  const ClipSpans* spans;
  double weight;
};

// Returns the duration of one loop of the group, as the weighted sum over `followers`.
inline double CycleSeconds(std::span<const WeightedSpans> followers) {
  double seconds = 0;
  for (const auto& [spans, weight] : followers) seconds += weight * spans->cycle_length();
  return seconds;
}

// Returns the distance covered in one loop of the group, as the weighted sum over `followers`, ignoring their
// directions.
inline double CycleMetres(std::span<const WeightedSpans> followers) {
  double metres = 0;
  for (const auto& [spans, weight] : followers)
    metres += weight * spans->cycle_length() * spans->clip().ground_speed.value_or(0);
  return metres;
}

// A set of clips that play in sync: those of an outermost synced blend, a synced layer or a named group. Their shared
// position is not stored here, but in a field of the node that owns the group. The group is immutable after Complete.
class SyncGroup {
 public:
  // Adds a follower. `spans` and `player` must not move afterwards, since Complete writes to them: it gives the player
  // its final clip and its twin events. `event_channel` is as in Compilation.
  void Add(ClipSpans& spans, ClipPlayer& player, uint32_t event_channel);

  std::span<ClipSpans* const> followers() const { return followers_; }
  size_t size() const { return followers_.size(); }
  // Finishes the group, once all its followers are added. It divides each into spans, finds their twin events (see
  // twin_events.h), and reports markers that do not agree.
  void Complete(const NodeCompiler& compiler);

  // Clears the character's records of which twin events were delivered. Call this when the position restarts, and on
  // each tick on which the group's events are not delivered.
  void ForgetTwins(Context& context) const {
    if (twin_count_ > 0) ClearTwinRecords(context);
  }

  // Returns the distance covered in one loop, at the weights in `followers`. Unlike in CycleMetres, clips that travel
  // in different directions partly cancel.
  double NetMetres(std::span<const WeightedSpans> followers) const;

  // Returns the number of spans in one loop of the group.
  int64_t spans() const { return spans_; }
  bool plays_once() const { return plays_once_; }
  // Converts `offset` to a position in this group.
  SyncPosition PositionAt(const StartOffset& offset) const;
  // Returns the position at which to start the group. This is PositionAt, except that an `offset.position` taken from
  // another node is wrapped into the first loop.
  SyncPosition StartAt(const StartOffset& offset) const;
  // Returns the Timing of a node that is at `position`. `seconds` is the duration of one loop.
  Timing TimingAt(SyncPosition position, double seconds, uint32_t origin) const;
  // Scales the weights in `followers` to sum to 1. If it is empty, it is filled with all the group's followers, at
  // equal weights.
  void Normalize(std::vector<WeightedSpans>& followers) const;
  // Advances the position `from` by `seconds`. A span's duration is the weighted mean of its durations in `followers`,
  // whose weights must be normalized.
  SyncUpdate Advance(SyncPosition from, double seconds, std::span<const WeightedSpans> followers) const;

 private:
  // What the group knows of a follower besides its spans.
  struct Member {
    ClipPlayer* player;
    uint32_t event_channel;
    TwinEvents twins;
  };

  // Reports advice if the markers align different feet, such as one clip's left footstep with another's right.
  void CheckFeet(const Source& where, Diagnostics& diagnostics) const;
  // Matches up the followers' twin events, and gives each ClipPlayer its final clip and its twins.
  void FindTwins(const NodeCompiler& compiler);
  void ClearTwinRecords(Context& context) const;

  std::vector<ClipSpans*> followers_;
  std::vector<Member> members_;  // One member for each of `followers_`.
  // The first of the group's `twin_count_` records in a character's state.
  Field<TwinRecord> twin_records_;
  size_t twin_count_ = 0;
  int64_t spans_ = 1;
  bool has_one_direction_ = true;  // Whether all the followers that travel go the same way.
  bool plays_once_ = false;
  bool has_markers_ = false;
};

}  // namespace posecast::graph
