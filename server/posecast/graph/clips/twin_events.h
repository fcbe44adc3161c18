// Delivers an event only once when several synced clips have it.
//
// Synced clips often have the same cue a frame or two apart, such as the footstep of a walk and that of a run. Those
// cues are *twins*. Together they are one event, which is delivered once, however often the blend changes which clip
// has the most weight and so delivers events.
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

// The delivery status of the latest occurrence of one set of twins. It is a field of the character's state.
struct TwinRecord {
  // NOLINTNEXTLINE(performance-enum-size): a smaller type would leave padding in the state.
  enum class Stage : uint32_t {
    kNone,
    // The clip that delivers events has not reached its twin yet. If a clip that is already past its own twin takes
    // over, it must deliver the event late.
    kAwaited,
    kOpen,  // A window has begun.
    kDone,  // The event has been delivered in full.
  };

  uint32_t occurrence;  // Which occurrence this is, counted in loops of the sync group. It wraps, as does `tick`.
  uint32_t tick;        // The tick on which the record was last written.
  EventKey key;         // The key of the window that is open.
  Stage stage;
};

// Deduplicates the events of one synced clip against their twins in the other clips of its sync group.
class TwinEvents {
 public:
  // One clip of a sync group, as FindTwins needs it.
  struct Follower {
    const ClipSpans* spans;
    uint32_t event_channel;  // See Compilation. Only clips of one channel can take over from each other.
    TwinEvents* twins;
  };

  // Matches up the events of `followers`, and fills in each one's `twins`. Adds a TwinRecord to the state layout for
  // each set of twins, and returns the first record and their count.
  static std::pair<Field<TwinRecord>, size_t> FindTwins(std::span<const Follower> followers, bool plays_once,
                                                        const NodeCompiler& compiler);

  bool empty() const { return twins_.empty(); }

  // Returns whether a sweep from `from` to `to`, which does not wrap, overlaps the time range of any set of twins.
  bool IsNear(double from, double to) const {
    for (const auto& [start, end] : stretches_) {
      if (start <= to && end >= from) return true;
    }
    return false;
  }

  // Handles a change in which clip delivers events. It delivers the awaited events that this clip had already passed
  // when it took over, and keeps a window open if its twin began before this clip's own. Call it before sampling the
  // events of `sweep`.
  void CatchUp(const Context& context, const Branch& branch, const ClipPlayer& player, const Sweep& sweep) const;

  // Returns whether the clip should deliver its event at index `event`, which is false if a twin was delivered instead,
  // and updates the record. Call it for each event that the sweep crosses. `is_over` is true for a point event, or a
  // window that the playhead has left.
  bool Admit(const Context& context, const Branch& branch, const ClipPlayer& player, size_t event, int64_t loop,
             bool is_over) const;

 private:
  friend class TwinFinder;

  // Maps an event, in one loop of its clip, to its TwinRecord. The mapping repeats every *period*, which is the time
  // until all the group's clips line up again.
  struct Link {
    int32_t record = -1;  // An index in `records_`, or -1 if the event has no twin in this loop.
    int32_t shift = 0;    // What to add to the count of periods, to get the number of the occurrence.
  };

  // One of the clip's events that has twins.
  struct Twin {
    size_t event;             // An index in the clip's events.
    std::vector<Link> links;  // One link for each loop that the clip makes in a period.
    double lead = 0;          // How many seconds before this event the earliest of its twins begins.
    double lag = 0;           // How many seconds after this event the latest of its twins ends.
  };

  // One occurrence of an event, and the record that it shares with its twins.
  struct Occurrence {
    TwinRecord* record;  // Null if the event has no twin in this loop.
    uint32_t number;     // As in TwinRecord::occurrence.

    // Returns whether the record describes this occurrence, and is at `stage`.
    bool IsAt(TwinRecord::Stage stage) const { return record->occurrence == number && record->stage == stage; }
  };

  // Returns the occurrence of `twin` in loop number `loop` of the clip.
  Occurrence Find(const Context& context, const Twin& twin, int64_t loop) const;

  Field<TwinRecord> records_;
  std::vector<Twin> twins_;                  // Sorted by event.
  std::vector<RigClip::Stretch> stretches_;  // The time ranges of the sets of twins, for IsNear.
};

}  // namespace posecast::graph
