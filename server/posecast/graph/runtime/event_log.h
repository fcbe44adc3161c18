#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posecast/graph/runtime/append.h"
#include "posecast/graph/runtime/branch.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

struct Program;

// Which branches' clip events reach game code.
enum class Delivery : uint8_t { kDominant, kMajority, kWeighted };

// ID windows are among these, for weapons to strike in, though game code does not get them.
struct DeliveredEvent {
  const EventType* type;
  const std::string* slot;  // Null for the main graph's.
  EventPhase phase;
  float weight;    // 0 in a window's end.
  float fraction;  // Of the tick.
};

// An event's source as game code sees it.
std::string SourceOf(const EventType& type, const std::string* slot);

// One event of one node, as the state block can hold it.
struct EventKey {
  uint32_t origin;
  uint32_t library : 8;  // Which of the character's programs has it.
  uint32_t type : 24;    // In that program's event_types.

  bool operator==(const EventKey&) const = default;
};

// A window that has begun and not ended, as the state block holds it.
struct KeptWindow {
  EventKey key;
  float progress;
  float weight;
};

// How a playhead met a window in one advance.
struct Crossing {
  double progress = 0;
  double begin = 0;   // The fraction of the tick at which it came in,
  double end = 1;     // and at which it went out,
  bool left = false;  // if it did.
};

// One character's events over one tick: what the graph's queries see, and what game code is told. It pairs each
// window's begin with exactly one end, whatever becomes of the node that opened it.
class EventLog {
 public:
  struct Sample {
    const EventType* type;
    uint32_t origin;
    bool is_window;
    double weight;
    double progress;  // Through a window, from 0 to 1.
    bool is_of_next_loop = false;
  };

  struct CurveSample {
    uint64_t id;
    uint32_t origin;
    double value;  // Times its clip's weight.
  };

  struct OpenWindow {
    KeptWindow kept;
    const EventType* type;
    bool sampled = false;                   // On this tick.
    const std::string* old_slot = nullptr;  // For a window of the graph as it was before a reload: see Orphan.
  };

  void Begin(const Program& main);
  // For when the main graph is replaced during the tick. Every open window must first be ended or orphaned.
  void Follow(const Program& main);
  void EndAllWindows();
  // For a reload. Each open window carries on if the new graph has one of its kind and name on this tick, or else ends.
  void Orphan();
  // A window that was open when the last tick ended.
  void Resume(const KeptWindow& window, const EventType& type) {
    Append(open_, {});
    open_.back().kept = window;
    open_.back().type = &type;
  }
  // Ends the windows that nothing has sampled since Begin.
  void Finish() {
    if (has_retracted_) RemoveRetracted();
    for (const OpenWindow& window : open_) {
      if (!window.sampled) return EndUnsampled();
    }
  }
  // Foot events are for queries alone, and are in most ticks of a gait, so they are left out unless one asks.
  bool keeps_feet() const { return keeps_feet_; }
  void set_keeps_feet(bool keeps) { keeps_feet_ = keeps; }

  // The fraction of the tick that states are now entered and left at: 0 before the advance, and 1 after it.
  double now() const { return now_; }
  void set_now(double fraction) { now_ = fraction; }

  // The fraction of the tick at which the present advance starts. It is 0, except while the target of a transition
  // plays what remains of the tick. All other fractions that this class is given are of that advance.
  double start() const { return start_; }
  void set_start(double fraction) { start_ = fraction; }
  double InTick(double fraction) const { return start_ + (1 - start_) * fraction; }

  // The clock of the node at `origin` plays once, and has just reached its end.
  void NoteEnd(uint32_t origin, double fraction) { ends_.push_back({origin, InTick(fraction)}); }
  // The fraction at which it did, if that was in the present advance.
  std::optional<double> EndOf(uint32_t origin) const;

  // While this is set, the events that come in belong to a loop that began on this tick.
  void set_in_next_loop(bool is_in_next_loop) { is_in_next_loop_ = is_in_next_loop; }
  // Takes back those events of a state that is left at the end of its loop, from that fraction on.
  void RetractNextLoop(Origins state, double fraction);

  Delivery delivery() const { return delivery_; }
  // Whether queries would see the events of a clip in the branch, and whether game code would get them.
  bool Sees(const Branch& branch) const { return keeps_samples_ && !branch.silent && branch.weight > 0; }
  bool Delivers(const Branch& branch) const {
    if (branch.silent || branch.muted) return false;
    if (delivery_ == Delivery::kDominant) return branch.dominant;
    return delivery_ == Delivery::kWeighted ? branch.weight > 0 : !branch.outgoing && branch.weight > 0.5;
  }

  void Point(const Branch& branch, EventKey key, const EventType& type, double fraction);
  void Window(const Branch& branch, EventKey key, const EventType& type, const Crossing& crossing);
  // Has the open window `from`, or else an orphan like it, carry on through this tick as `to`. Returns false if there
  // is neither.
  bool TakeOver(EventKey from, EventKey to, const EventType& type);

  // As Window, for a graph's tag that lasts through the tick.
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
  void Curve(const CurveSample& sample) { curves_.push_back(sample); }

  // A state was left: its tags end, and unless its clips may still speak, their windows do too.
  void Leave(Origins state);
  // The nodes no longer run: all their windows end.
  void Drop(Origins nodes);
  // A blend's heaviest input has changed. Windows of the old one carry on in the new one, if it has the same.
  void HandOver(Origins from, Origins to) { handovers_.push_back({from, to}); }

  std::span<const Sample> samples() const { return samples_; }
  std::span<const CurveSample> curves() const { return curves_; }
  // ID windows are among these by the rule of delivery, though they are never delivered.
  std::span<const OpenWindow> open_windows() const { return open_; }
  std::span<const DeliveredEvent> delivered() const { return delivered_; }

 private:
  // Most of these are never delivered, so there is room for many more of them.
  static constexpr size_t kMaxSamples = 64 * size_t{kMaxEventsInTick};

  struct Handover {
    Origins from;
    Origins to;
  };

  struct ClockEnd {
    uint32_t origin;
    double fraction;  // Of the tick.
  };

  struct NextLoopEvent {
    EventKey key;
    size_t index;  // In `delivered_`.
  };

  // The origin of an orphaned window. No node has it, and it is in no range.
  static constexpr uint32_t kOrphaned = UINT32_MAX;

  const std::string* SlotOf(EventKey key) const;
  void RemoveRetracted();
  OpenWindow* FindOrphan(const EventType& type);
  // Keeps a sample for queries if they can see it, and returns whether it counts for game code.
  bool Record(const Branch& branch, EventKey key, const EventType& type, bool is_window, double progress);
  // False if the tick has had too many.
  bool Deliver(EventKey key, const EventType& type, EventPhase phase, double weight, double fraction);
  void DeliverEnd(const OpenWindow& window, double fraction);
  ABSL_ATTRIBUTE_COLD void ReportOverflow();
  void EndUnsampled();
  // One that has been handed over to it, or else a new one. Null if the tick has had too many.
  ABSL_ATTRIBUTE_NOINLINE OpenWindow* Open(EventKey key, const EventType& type, double weight, double fraction);
  ABSL_ATTRIBUTE_NOINLINE void Close(EventKey key, double fraction);
  OpenWindow* FindTwin(EventKey key, const EventType& type);
  template <typename Predicate>
  void EndWhere(double fraction, Predicate ends);

  const Program* main_ = nullptr;
  Delivery delivery_ = Delivery::kDominant;
  bool keeps_samples_ = false;
  bool keeps_feet_ = false;
  bool overflowed_ = false;
  bool is_in_next_loop_ = false;
  bool has_retracted_ = false;  // Then some of `delivered_` have no type.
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
