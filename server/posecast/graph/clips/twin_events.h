// Delivers an event only once when several synced clips have it.
//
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
class ClipSpans;
struct ClipPlayer;
struct Sweep;

// What has become of the latest occurrence of one set of twins. It is a field of the character's state.
struct TwinRecord {
  // NOLINTNEXTLINE(performance-enum-size): a smaller type would leave padding in the state.
  enum class Stage : uint32_t {
    kNone,
    // The delivering clip had not reached its twin yet. A clip that takes over after passing its own must deliver it
    // late.
    kAwaited,
    kOpen,  // A window has begun.
    kDone,  // The event has been delivered in full.
  };

  uint32_t occurrence;  // Which occurrence this is, counted in loops of the sync group. It wraps, as does `tick`.
  uint32_t tick;        // The tick on which the record was last written.
  EventKey key;         // The key of the window that is open.
  Stage stage;
};

// The events of one synced clip that have twins in other clips of its sync group.
class TwinEvents {
 public:
  // One clip of a sync group, as FindTwins needs it.
  struct Follower {
    const ClipSpans* spans;
    uint32_t event_channel;  // See Compilation. Only clips of one channel can take over from each other.
    TwinEvents* twins;
  };

  // Pairs up the followers' events, and fills in their `twins`. Adds the records to the state, and returns the first of
  // them and their count.
  static std::pair<Field<TwinRecord>, size_t> FindTwins(std::span<const Follower> followers, bool plays_once,
                                                        const NodeCompiler& compiler);

  bool empty() const { return twins_.empty(); }

  // Returns whether a playhead that goes from one time to the other, within one loop, is near any set of twins.
  bool IsNear(double from, double to) const {
    for (const auto& [start, end] : stretches_) {
      if (start <= to && end >= from) return true;
    }
    return false;
  }

  // Call this before the sweep's events are sampled. It delivers those that the clip had passed when it took over, and
  // keeps a window open whose twin has begun before the clip's own.
  void CatchUp(const Context& context, const Branch& branch, const ClipPlayer& player, const Sweep& sweep) const;

  // Call this for each event that the sweep meets. Returns false if a twin has been delivered instead. `is_over` says
  // that the event is a point, or a window that the playhead has left.
  bool Admit(const Context& context, const Branch& branch, const ClipPlayer& player, size_t event, int64_t loop,
             bool is_over) const;

 private:
  friend class TwinFinder;

  // Says which record an event belongs to in one loop of its clip. A period is the time until all the group's clips
  // line up again.
  struct Link {
    int32_t record = -1;  // An index in `records_`, or -1 if the event has no twin in this loop.
    int32_t shift = 0;    // What to add to the count of periods, to get the number of the occurrence.
  };

  // One of the clip's events that has twins.
  struct Twin {
    size_t event;             // An index in the clip's events.
    std::vector<Link> links;  // One link for each loop that the clip makes in a period.
    double lead = 0;          // The seconds by which its first twin comes before it.
    double lag = 0;           // The seconds by which its last twin ends after it.
  };

  // One occurrence of an event, and the record that it shares with its twins.
  struct Occurrence {
    TwinRecord* record;  // Null if the event has no twin in this loop.
    uint32_t number;

    bool IsAt(TwinRecord::Stage stage) const { return record->occurrence == number && record->stage == stage; }
  };

  // Returns the event's occurrence in that loop of the clip.
  Occurrence Find(const Context& context, const Twin& twin, int64_t loop) const;

  Field<TwinRecord> records_;
  std::vector<Twin> twins_;                  // Sorted by event.
  std::vector<RigClip::Stretch> stretches_;  // The times of the clip that IsNear looks for.
};

}  // namespace posecast::graph
