// Synced clips often have the same cue a frame or two apart, such as the footstep of a walk and that of a run. Those
// cues are twins. Together they are one event, which is delivered once however often the heaviest clip changes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/graph/runtime/event_log.h"
#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

class Context;
class NodeCompiler;
class Spans;
struct ClipPlayer;
struct Sweep;

// What has become of the latest occurrence of one set of twins. It lies in a character's state.
struct TwinRecord {
  // NOLINTNEXTLINE(performance-enum-size): a smaller type would leave padding in the state.
  enum class Stage : uint32_t {
    kNone,
    // The clip that spoke had not reached its twin yet. One that takes over past its own must make up for it.
    kAwaited,
    kOpen,  // A window has begun.
    kDone,
  };

  uint32_t occurrence;  // Counts the loops of the sync group. It wraps, as does `tick`.
  uint32_t tick;        // On which it was last written.
  EventKey key;         // Of the window that is open.
  Stage stage;
};

// The events of one synced clip that have twins in other clips of its sync group.
class TwinEvents {
 public:
  // One clip of a sync group, as FindTwins needs it.
  struct Follower {
    const Spans* spans;
    uint32_t voice;  // As in Build. Only clips of one voice can take over from each other.
    TwinEvents* twins;
  };

  // Pairs up the followers' events, and fills in their `twins`. Returns the records, which it adds to the state.
  static std::pair<Field<TwinRecord>, size_t> FindTwins(std::span<const Follower> followers, bool plays_once,
                                                        const NodeCompiler& compiler);

  bool empty() const { return twins_.empty(); }

  // Whether a playhead that goes from one time to the other, in one loop, is among any event's twins.
  bool IsNear(double from, double to) const {
    for (const auto& [start, end] : stretches_) {
      if (start <= to && end >= from) return true;
    }
    return false;
  }

  // Call this before the sweep's events are sampled. It delivers those that the clip had passed when it took over, and
  // keeps a window open whose twin has begun before the clip's own.
  void CatchUp(const Context& context, const Branch& branch, const ClipPlayer& player, const Sweep& sweep) const;

  // Call this for each event that the sweep meets. Returns false if a twin has been delivered in its place.
  // `is_over` says that the event is a point, or a window that the playhead has left.
  bool Admit(const Context& context, const Branch& branch, const ClipPlayer& player, size_t event, int64_t loop,
             bool is_over) const;

 private:
  friend class TwinFinder;

  // Which record one loop's event belongs to, and what to add to its count of periods.
  struct Link {
    int32_t record = -1;  // -1 if it has no twin in this loop.
    int32_t shift = 0;
  };

  struct Twin {
    size_t event;             // In the clip's events.
    std::vector<Link> links;  // For each loop of the clip, until all the group's clips line up again.
    double lead = 0;          // The seconds by which its first twin comes before it,
    double lag = 0;           // and by which its last twin ends after it.
  };

  struct Occurrence {
    TwinRecord* record;  // Null if the event has no twin in this loop.
    uint32_t number;

    bool IsAt(TwinRecord::Stage stage) const { return record->occurrence == number && record->stage == stage; }
  };

  Occurrence Find(const Context& context, const Twin& twin, int64_t loop) const;

  Field<TwinRecord> records_;
  std::vector<Twin> twins_;  // By event.
  std::vector<RigClip::Stretch> stretches_;
};

}  // namespace posecast::graph
