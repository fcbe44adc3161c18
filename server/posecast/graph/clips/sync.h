// Clips that follow a synced blend share one position, counted in spans: the stretches between their sync markers.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/clips/twin_events.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

struct ClipPlayer;
struct Timing;

struct SyncPosition {
  static SyncPosition At(double spans) { return {static_cast<int64_t>(spans), spans - std::floor(spans)}; }
  double in_spans() const { return static_cast<double>(span) + fraction; }
  bool IsSound() const { return span >= 0 && kAnyCount(static_cast<double>(span)) && kAnyWeight(fraction); }

  int64_t span = 0;
  double fraction = 0;
};

// Where a node starts.
struct Offset {
  static Offset Resuming(double progress) { return {.progress = progress, .continues = true, .resumes = true}; }

  double progress = 0;
  std::optional<double> position;  // In spans. A loop with sync markers takes this instead.
  bool continues = false;          // It takes over the phase of another, which has had the events of that moment.
  bool resumes = false;            // And that is its own earlier self, so `progress` counts the way that it plays.
};

// How a synced blend's position moved in one advance.
struct SyncStep {
  SyncPosition from;
  SyncPosition to;
  bool is_first = false;
  double first_span_share = 0;  // Of the advance, if it reached the end of the span that it began in.
  double end_share = 0;         // Of the advance, if it plays once and reached its very end.
};

// A time in a clip that may have looped. It is up to kTimeTolerance below 0 when it has only just wrapped.
struct LoopTime {
  int64_t loop = 0;
  double time = 0;
};

// How one follower is cut into spans.
class Spans {
 public:
  // `as_loop` takes the clip's place if its group turns out to loop.
  Spans(const RigClip& clip, const RigClip& as_loop, bool wants_to_loop)
      : clip_(&clip), as_loop_(&as_loop), loops_(wants_to_loop) {}

  // For a looping clip with sync markers that follows nothing.
  static Spans Alone(const RigClip& clip);

  const RigClip& clip() const { return *clip_; }
  size_t index() const { return index_; }  // In its group.

  // Once its group is complete: whether the clip really loops.
  bool loops() const { return loops_; }
  double Length(int64_t span) const { return OwnLength(Divide(span).rem); }
  // Of as many spans as the group has.
  double cycle_length() const { return cycle_length_; }
  LoopTime TimeAt(SyncPosition position) const {
    const std::lldiv_t span = Divide(position.span);
    LoopTime at{span.quot, starts_[span.rem] + position.fraction * OwnLength(span.rem)};
    if (!loops_) return {0, at.loop > 0 ? duration_ : at.time};
    for (; at.time >= duration_ - kTimeTolerance; at.time -= duration_) ++at.loop;
    return at;
  }
  // The reverse, for one that loops. It is never negative.
  double PositionOf(LoopTime time) const;
  int64_t count() const { return count_; }
  int64_t group_spans() const { return group_spans_; }

  // These convert between spans and the clip's seconds, without wrapping either. Both may be negative in a loop.
  double SpansAt(double seconds) const;
  double SecondsAt(double spans) const;

 private:
  friend class SyncGroup;

  double OwnLength(int64_t own) const { return starts_[own + 1] - starts_[own]; }
  // Into whole loops, and one of its own spans. Nearly all gaits have two, which needs no slow division.
  std::lldiv_t Divide(int64_t span) const {
    if (count() <= 2) return {.quot = span >> (count() - 1), .rem = span & (count() - 1)};
    return {.quot = span / count(), .rem = span % count()};
  }
  void Cut(int64_t group_spans, bool plays_once);

  const RigClip* clip_;
  const RigClip* as_loop_;
  double duration_ = 0;
  int64_t count_ = 0;
  int64_t group_spans_ = 0;
  size_t index_ = 0;
  bool loops_;
  std::vector<double> starts_;  // Ascending from the first marker, on past the loop's seam, and then the last's end.
  double cycle_length_ = 0;
};

struct WeightedSpans {
  const Spans* spans;
  double weight;
};

// The seconds that a progress of 1 takes at these weights.
inline double CycleSeconds(std::span<const WeightedSpans> followers) {
  double seconds = 0;
  for (const auto& [spans, weight] : followers) seconds += weight * spans->cycle_length();
  return seconds;
}

// The ground that it would cover if all the followers went the same way.
inline double CycleMetres(std::span<const WeightedSpans> followers) {
  double metres = 0;
  for (const auto& [spans, weight] : followers)
    metres += weight * spans->cycle_length() * spans->clip().ground_speed.value_or(0);
  return metres;
}

// The clips that follow one position: an outermost synced blend's, a synced layer's or a named group's.
class SyncGroup {
 public:
  // `spans` and `player` must stay where they are. Complete tells the player which clip it has, and its twins.
  void Add(Spans& spans, ClipPlayer& player, uint32_t voice);

  std::span<Spans* const> followers() const { return followers_; }
  size_t size() const { return followers_.size(); }
  // Cuts every follower into spans, pairs up their events, and reports markers that do not agree.
  void Complete(const NodeCompiler& compiler);

  // Call this when the position starts afresh, and while game code does not hear the group.
  void ForgetTwins(Context& context) const {
    if (twin_count_ > 0) ClearTwinRecords(context);
  }

  // The ground that a progress of 1 covers at these weights. Followers that go different ways partly cancel.
  double NetMetres(std::span<const WeightedSpans> followers) const;

  // In a progress of 1.
  int64_t spans() const { return spans_; }
  bool plays_once() const { return plays_once_; }
  SyncPosition PositionAt(const Offset& offset) const;
  // The same, but a phase that is taken from elsewhere counts from the first loop.
  SyncPosition StartAt(const Offset& offset) const;
  // `seconds` is how long a progress of 1 takes.
  Timing TimingAt(SyncPosition position, double seconds, uint32_t origin) const;
  // Makes weights that sum to 1 of those that were gathered. If there are none, all followers count alike.
  void Normalize(std::vector<WeightedSpans>& followers) const;
  SyncStep Advance(SyncPosition from, double seconds, std::span<const WeightedSpans> followers) const;

 private:
  struct Member {
    ClipPlayer* player;
    uint32_t voice;
    TwinEvents twins;
  };

  void CheckFeet(const Source& where, Diagnostics& diagnostics) const;
  void FindTwins(const NodeCompiler& compiler);
  void ClearTwinRecords(Context& context) const;

  std::vector<Spans*> followers_;
  std::vector<Member> members_;  // One for each follower.
  Field<TwinRecord> twin_records_;
  size_t twin_count_ = 0;
  int64_t spans_ = 1;
  bool has_one_direction_ = true;
  bool plays_once_ = false;
  bool has_markers_ = false;
};

}  // namespace posecast::graph
