// Clips that follow a synced blend share one position, counted in spans: the stretches between their sync markers.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "posecast/rig/rig.h"

namespace posecast::graph {

struct SyncPosition {
  int64_t span = 0;
  double fraction = 0;
};

// How a synced blend's position moved in one advance.
struct SyncStep {
  SyncPosition from;
  SyncPosition to;
  bool is_first = false;
};

// A time in a clip that may have looped. It is up to kTimeTolerance below 0 when it has only just wrapped.
struct LoopTime {
  int64_t loop = 0;
  double time = 0;
};

// How one follower is cut into spans.
class Spans {
 public:
  Spans(const RigClip& clip, bool wants_to_loop) : clip_(&clip), loops_(wants_to_loop) {}

  // Once its group is complete: whether the clip really loops.
  bool loops() const { return loops_; }
  double Length(int64_t span) const { return OwnLength(Divide(span).rem); }
  // Of as many spans as the group has.
  double cycle_length() const { return cycle_length_; }
  LoopTime TimeAt(SyncPosition position) const;

 private:
  friend class SyncGroup;

  int64_t count() const { return std::ssize(starts_) - 1; }
  double OwnLength(int64_t own) const { return starts_[own + 1] - starts_[own]; }
  // Into whole loops, and one of its own spans. Nearly all gaits have two, which needs no slow division.
  std::lldiv_t Divide(int64_t span) const {
    if (count() <= 2) return {.quot = span >> (count() - 1), .rem = span & (count() - 1)};
    return {.quot = span / count(), .rem = span % count()};
  }
  void Cut(int64_t group_spans, bool plays_once);

  const RigClip* clip_;
  bool loops_;
  std::vector<double> starts_;  // Ascending from the first marker, on past the loop's seam, and then the last's end.
  double cycle_length_ = 0;
};

struct WeightedSpans {
  const Spans* spans;
  double weight;
};

// The clips that follow one outermost synced blend.
class SyncGroup {
 public:
  // `spans` must stay where it is.
  void Add(Spans& spans) { followers_.push_back(&spans); }
  size_t size() const { return followers_.size(); }
  // Cuts every follower into spans. Returns two clips whose markers do not agree, if there are such.
  std::vector<const RigClip*> Complete();

  // In a progress of 1.
  int64_t spans() const { return spans_; }
  SyncPosition PositionAt(double progress) const;
  // Makes weights that sum to 1 of those that were gathered. If there are none, all followers count alike.
  void Normalize(std::vector<WeightedSpans>& followers) const;
  SyncPosition Advance(SyncPosition position, double seconds, std::span<const WeightedSpans> followers) const;

 private:
  std::vector<Spans*> followers_;
  int64_t spans_ = 1;
  bool plays_once_ = false;
};

}  // namespace posecast::graph
