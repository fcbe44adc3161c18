// Keeps clips of different lengths in step, such as a walk and a run.
//
// A clip's sync markers cut it into stretches called spans. The clips of a sync group, its followers, share one
// position that is counted in spans, so they all pass their markers together.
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

// A position that synced clips share.
struct SyncPosition {
  static SyncPosition At(double spans) { return {static_cast<int64_t>(spans), spans - std::floor(spans)}; }
  double in_spans() const { return static_cast<double>(span) + fraction; }
  bool IsValid() const { return span >= 0 && kAnyCount(static_cast<double>(span)) && kAnyWeight(fraction); }

  int64_t span = 0;     // The spans that have been completed. It keeps growing as the clips loop.
  double fraction = 0;  // How far the position is through the next span, from 0 to 1.
};

// Where a node starts playing.
struct StartOffset {
  // Returns the offset of a node that goes on, after a reload, from the progress that it had.
  static StartOffset Resuming(double progress) { return {.progress = progress, .continues = true, .resumes = true}; }

  double progress = 0;
  std::optional<double> position;  // A position in spans, which a loop with sync markers takes instead of `progress`.
  // Whether the node takes over the phase of another, which has already had the events of that moment.
  bool continues = false;
  // Whether that other node is its own earlier version, so that `progress` counts in its direction of play.
  bool resumes = false;
};

// How a sync group's position moved in one advance.
struct SyncUpdate {
  SyncPosition from;
  SyncPosition to;
  bool is_first = false;  // Whether this is the first advance, which also meets the events at `from` itself.
  // The fraction of the advance at which the position left the span that it began in, or 0 if it did not.
  double first_span_share = 0;
  // The fraction of the advance at which a group that plays once reached its end, or 0 if it did not.
  double end_share = 0;
};

// A time in a clip that may have looped. `time` is up to kTimeTolerance below 0 when the clip has only just wrapped.
struct LoopTime {
  int64_t loop = 0;
  double time = 0;
};

// How one follower is cut into spans. It converts between its group's position and the clip's own time. Most methods
// may be used only once the group is complete.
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
  // Returns the seconds that this clip takes over one of the group's spans.
  double Length(int64_t span) const { return OwnLength(Divide(span).rem); }
  // Returns the seconds that this clip takes over as many spans as the group has.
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

  // These convert between spans and the clip's seconds, without wrapping either. Both may be negative in a loop.
  double SpansAt(double seconds) const;
  double SecondsAt(double spans) const;

 private:
  friend class SyncGroup;

  double OwnLength(int64_t own) const { return starts_[own + 1] - starts_[own]; }
  // Divides a count of spans into whole loops and the index of one of the clip's own spans. Nearly all gaits have two
  // spans, which needs no slow division.
  std::lldiv_t Divide(int64_t span) const {
    POSECAST_ASSERT(count() > 0);
    if (count() <= 2) return {.quot = span >> (count() - 1), .rem = span & (count() - 1)};
    return {.quot = span / count(), .rem = span % count()};
  }
  // Works out the spans. A clip without markers is cut evenly into `group_spans`.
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

// A follower, with its weight in the group.
struct WeightedSpans {
  const ClipSpans* spans;
  double weight;
};

// Returns the seconds that one loop of the group takes at these weights.
inline double CycleSeconds(std::span<const WeightedSpans> followers) {
  double seconds = 0;
  for (const auto& [spans, weight] : followers) seconds += weight * spans->cycle_length();
  return seconds;
}

// Returns the metres that one loop of the group would cover at these weights, if all the followers went the same way.
inline double CycleMetres(std::span<const WeightedSpans> followers) {
  double metres = 0;
  for (const auto& [spans, weight] : followers)
    metres += weight * spans->cycle_length() * spans->clip().ground_speed.value_or(0);
  return metres;
}

// The clips that follow one position: that of an outermost synced blend, a synced layer or a named group. The position
// itself is a field of whichever node owns the group. The group is immutable once it is complete.
class SyncGroup {
 public:
  // Adds a follower. `spans` and `player` must stay at their addresses, since Complete tells the player which clip it
  // has, and its twins.
  void Add(ClipSpans& spans, ClipPlayer& player, uint32_t event_channel);

  std::span<ClipSpans* const> followers() const { return followers_; }
  size_t size() const { return followers_.size(); }
  // Cuts every follower into spans, pairs up their events, and reports markers that do not agree.
  void Complete(const NodeCompiler& compiler);

  // Clears the records of twin events. Call this when the position starts afresh, and on each tick on which the group's
  // events are not delivered.
  void ForgetTwins(Context& context) const {
    if (twin_count_ > 0) ClearTwinRecords(context);
  }

  // Returns the metres that one loop covers at these weights. Followers that go different ways partly cancel.
  double NetMetres(std::span<const WeightedSpans> followers) const;

  // Returns the number of spans in one loop of the group.
  int64_t spans() const { return spans_; }
  bool plays_once() const { return plays_once_; }
  // Returns the position that an offset stands for.
  SyncPosition PositionAt(const StartOffset& offset) const;
  // Does the same as PositionAt, but a position that is taken from another node is moved into the first loop.
  SyncPosition StartAt(const StartOffset& offset) const;
  // Returns the timing of a node that is at the position. `seconds` is how long one loop takes.
  Timing TimingAt(SyncPosition position, double seconds, uint32_t origin) const;
  // Scales the gathered weights to sum to 1. If none were gathered, all the followers get equal weights.
  void Normalize(std::vector<WeightedSpans>& followers) const;
  // Moves a position on by `seconds`. Each span lasts the weighted mean of the followers' lengths for it, so their
  // weights must have been normalized.
  SyncUpdate Advance(SyncPosition from, double seconds, std::span<const WeightedSpans> followers) const;

 private:
  // What the group knows of a follower besides its spans.
  struct Member {
    ClipPlayer* player;
    uint32_t event_channel;
    TwinEvents twins;
  };

  // Gives advice if the markers pair one clip's foot with another foot of another clip.
  void CheckFeet(const Source& where, Diagnostics& diagnostics) const;
  void FindTwins(const NodeCompiler& compiler);
  void ClearTwinRecords(Context& context) const;

  std::vector<ClipSpans*> followers_;
  std::vector<Member> members_;  // One member for each of `followers_`.
  Field<TwinRecord> twin_records_;
  size_t twin_count_ = 0;
  int64_t spans_ = 1;
  bool has_one_direction_ = true;  // Whether all the followers that travel go the same way.
  bool plays_once_ = false;
  bool has_markers_ = false;
};

}  // namespace posecast::graph
