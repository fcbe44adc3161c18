// Collects the events of one character's tick.
//
// An event is either a point, or a window with a begin and an end. A node *samples* an event by recording it here when
// its playhead reaches the event. The graph's own expressions can query the samples, and some of the events are also
// delivered to game code.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posecast/graph/runtime/append.h"
#include "posecast/graph/runtime/branch.h"
#include "posecast/graph/runtime/delivered_event.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

struct Program;

// The rule that says which branches' clip events are delivered to game code.
enum class Delivery : uint8_t {
  kDominant,  // Branches that every node above favours.
  kMajority,  // Branches with over half the weight, unless they are fading out.
  kWeighted,  // All branches that have any weight.
};

// Identifies one event of one node, without pointers, so that the state block can hold it.
struct EventKey {
  uint32_t origin;
  uint32_t library : 8;  // The library index of the program that has the event.
  uint32_t type : 24;    // An index in that program's event_types.

  bool operator==(const EventKey&) const = default;
};

// A window that has begun and not ended, as the state block holds it.
struct KeptWindow {
  EventKey key;
  float progress;  // How far through the window the playhead is, from 0 to 1.
  float weight;
};

// Describes how a playhead moved through a window during one advance.
struct Crossing {
  double progress = 0;  // How far through the window the playhead got, from 0 to 1.
  double begin = 0;     // The fraction of the advance at which the playhead entered the window.
  double end = 1;       // The fraction of the advance at which the playhead left, if `left` is set.
  bool left = false;    // Whether the playhead has left the window.
};

// Holds one character's events over one tick: the samples that the graph's queries see, and the events that game code
// is given. It pairs each window's begin with exactly one end, whatever becomes of the node that opened the window. It
// belongs to a Workspace, and so to one thread.
class EventLog {
 public:
  // An event as the graph's queries see it.
  struct Sample {
    const EventType* type;
    uint32_t origin;
    bool is_window;
    double weight;
    double progress;               // How far through a window the playhead is, from 0 to 1.
    bool is_in_next_loop = false;  // Whether the event belongs to a loop that began on this tick.
  };

  // The value of one clip's curve on this tick.
  struct CurveSample {
    uint64_t id;  // The hash of the curve's name.
    uint32_t origin;
    double value;  // The curve's value, multiplied by the clip's weight.
  };

  // A window that has begun and not ended, with the extra data that is needed during a tick.
  struct OpenWindow {
    KeptWindow kept;
    const EventType* type;
    bool sampled = false;                   // Whether a node has sampled the window on this tick.
    const std::string* old_slot = nullptr;  // The slot that an orphaned window was in before the reload.
  };

  // Clears the log for a new tick of a character whose main program is `main`.
  void Begin(const Program& main);
  // Call this when the main graph is replaced during the tick. Every open window must first be ended or orphaned.
  void SetMainProgram(const Program& main);
  const Program& main_program() const { return *main_; }
  // Delivers an end for every open window.
  void EndAllWindows();
  // Detaches the open windows from their nodes for a reload, which makes them *orphans*. An orphan stays open if the
  // new graph samples a window of the same kind and name on this tick, and otherwise ends.
  void Orphan();
  // Adds a window that was open when the last tick ended.
  void Resume(const KeptWindow& window, const EventType& type) {
    Append(open_, {});
    open_.back().kept = window;
    open_.back().type = &type;
  }
  // Completes the tick's events, by ending the windows that nothing has sampled since Begin.
  void Finish() {
    if (has_retracted_) RemoveRetracted();
    for (const OpenWindow& window : open_) {
      if (!window.sampled) return EndUnsampled();
    }
  }
  // Whether foot events are sampled. Only queries see them, and a walk or run has some on most ticks, so they are
  // skipped unless the graph has such a query.
  bool keeps_feet() const { return keeps_feet_; }
  void set_keeps_feet(bool keeps) { keeps_feet_ = keeps; }

  // The fraction of the tick at which states are now entered and left: 0 before the advance, and 1 after it.
  double now() const { return now_; }
  void set_now(double fraction) { now_ = fraction; }

  // The fraction of the tick at which the present advance starts. It is 0, except while the target of a transition
  // plays what remains of the tick. All other fractions that this class is given are fractions of that advance.
  double start() const { return start_; }
  void set_start(double fraction) { start_ = fraction; }
  // Converts a fraction of the present advance to a fraction of the tick.
  double InTick(double fraction) const { return start_ + (1 - start_) * fraction; }

  // Records that the non-looping node at `origin` reached its end at `fraction` of the present advance.
  void NoteEnd(uint32_t origin, double fraction) { ends_.push_back({origin, InTick(fraction)}); }
  // Returns the fraction of the present advance at which the node at `origin` reached its end (see NoteEnd), or nothing
  // if the node did not end during this advance.
  std::optional<double> EndOf(uint32_t origin) const;

  // While this is set, the events that come in belong to a loop that began on this tick.
  void set_in_next_loop(bool is_in_next_loop) { is_in_next_loop_ = is_in_next_loop; }
  // Discards the events that `state` sampled in the loop that began on this tick, from `fraction` of the advance on.
  // Call this when the state is exited at the end of a loop, but its playhead has already overshot that end.
  void RetractNextLoop(OriginRange state, double fraction);

  Delivery delivery() const { return delivery_; }
  // Returns whether queries would see the events of a clip in the branch.
  bool Sees(const Branch& branch) const { return keeps_samples_ && !branch.silent && branch.weight > 0; }
  // Returns whether game code would get the events of a clip in the branch.
  bool Delivers(const Branch& branch) const {
    if (branch.silent || branch.muted) return false;
    if (delivery_ == Delivery::kDominant) return branch.dominant;
    return delivery_ == Delivery::kWeighted ? branch.weight > 0 : !branch.outgoing && branch.weight > 0.5;
  }

  // Samples a point event, and delivers it if the branch's events are delivered.
  void Point(const Branch& branch, EventKey key, const EventType& type, double fraction);
  // Samples a window, and delivers its begin and end if the branch's events are delivered. A node must call this on
  // every tick on which the window is open.
  void Window(const Branch& branch, EventKey key, const EventType& type, const Crossing& crossing);
  // Transfers the open window `from` to the key `to` and keeps it open for this tick, without delivering an end or a
  // begin. If `from` is not open, uses an orphan of the same kind and name as `type`. Returns false if neither exists.
  bool TakeOver(EventKey from, EventKey to, const EventType& type);

  // Samples a tag, which is a window that stays open while its state or node runs. This is a faster form of Window.
  void Tag(const Branch& branch, EventKey key, const EventType& type, double fraction) {
    if (!branch.dominant || branch.silent) return;
    for (OpenWindow& window : open_) {
      if (window.kept.key != key || samples_.size() >= kMaxSamples) continue;
      window.sampled = true;
      if (keeps_samples_) Append(samples_, {&type, key.origin, true, 1, 0});
      return;
    }
    Window(branch, key, type, {.begin = fraction});
  }
  // Records the value of a clip's curve, for the graph's queries.
  void Curve(const CurveSample& sample) { curves_.push_back(sample); }

  // Ends the windows of a state that is being exited: its tags, and its clips' windows. With weighted delivery the
  // clips' windows stay open, since the clips keep delivering events as they fade out.
  void Leave(OriginRange state);
  // Ends all the open windows of `nodes`, which have stopped running.
  void Drop(OriginRange nodes);
  // Lets the input `to` continue the open windows of the input `from`, where it has windows of the same names. Call
  // this when a blend's heaviest input changes.
  void HandOver(OriginRange from, OriginRange to) { handovers_.push_back({from, to}); }

  std::span<const Sample> samples() const { return samples_; }
  std::span<const CurveSample> curves() const { return curves_; }
  // Returns the windows that are open. ID windows are included by the same rule of delivery as the others.
  std::span<const OpenWindow> open_windows() const { return open_; }
  std::span<const DeliveredEvent> delivered() const { return delivered_; }
  // Returns whether a window has begun or ended on this tick.
  bool has_edges() const { return has_edges_; }

 private:
  // Most samples are never delivered, so there is room for many more of them than of delivered events.
  static constexpr size_t kMaxSamples = 64 * size_t{kMaxEventsInTick};

  // One call of HandOver.
  struct Handover {
    OriginRange from;
    OriginRange to;
  };

  // One call of NoteEnd.
  struct ClockEnd {
    uint32_t origin;
    double fraction;  // A fraction of the tick, and not of the advance.
  };

  // A delivered event that RetractNextLoop may have to take back.
  struct NextLoopEvent {
    EventKey key;
    size_t index;  // An index in `delivered_`.
  };

  // The origin of an orphaned window. No node has it, and it is in no range.
  static constexpr uint32_t kOrphaned = UINT32_MAX;

  // Returns the name of the slot whose graph has the event, or null for the main graph.
  const std::string* SlotOf(EventKey key) const;
  // Erases from `delivered_` the events that RetractNextLoop has discarded.
  void RemoveRetracted();
  // Returns an orphaned window of the same kind and name as `type`, or null.
  OpenWindow* FindOrphan(const EventType& type);
  // Keeps a sample if queries can see it, and returns whether the event is to be delivered.
  bool Record(const Branch& branch, EventKey key, const EventType& type, bool is_window, double progress);
  // Adds a delivered event. Returns false if the tick has had too many; a window's end is always added.
  bool Deliver(EventKey key, const EventType& type, EventPhase phase, double weight, double fraction);
  // Delivers the end of `window`, without removing the window from `open_`.
  void DeliverEnd(const OpenWindow& window, double fraction);
  // Delivers "posecast.too_many_events", at most once a tick, to tell game code that events were dropped.
  ABSL_ATTRIBUTE_COLD void ReportOverflow();
  // Ends the open windows that no node has sampled on this tick.
  void EndUnsampled();
  // Opens a window for `key`, which has none yet. Reuses a window that was handed over or orphaned, or else adds one
  // and delivers its begin. Returns null if the tick has had too many events.
  ABSL_ATTRIBUTE_NOINLINE OpenWindow* Open(EventKey key, const EventType& type, double weight, double fraction);
  // Delivers the end of the window that has `key`, and removes the window.
  ABSL_ATTRIBUTE_NOINLINE void Close(EventKey key, double fraction);
  // Returns an open window of the same kind and name that has been handed over to the key's node, or null.
  OpenWindow* FindHandedOver(EventKey key, const EventType& type);
  // Ends and removes each open window for which `ends` is true.
  template <typename Predicate>
  void EndWhere(double fraction, Predicate ends);

  const Program* main_ = nullptr;
  Delivery delivery_ = Delivery::kDominant;
  bool keeps_samples_ = false;  // Whether any expression could query the samples.
  bool keeps_feet_ = false;
  bool overflowed_ = false;
  bool has_edges_ = false;
  bool is_in_next_loop_ = false;
  bool has_retracted_ =
      false;  // Whether some events in `delivered_` have been taken back, by setting their type to null.
  double now_ = 0;
  double start_ = 0;
  std::vector<Sample> samples_;
  std::vector<CurveSample> curves_;
  std::vector<OpenWindow> open_;
  std::vector<Handover> handovers_;
  std::vector<ClockEnd> ends_;
  std::vector<NextLoopEvent> next_loop_;
  std::vector<DeliveredEvent> delivered_;
};

}  // namespace posecast::graph
