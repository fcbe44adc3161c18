#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posecast/graph/branch.h"
#include "posecast/rig/rig.h"

namespace posecast::graph {

// Which branches' clip events reach game code.
enum class Delivery : uint8_t { kDominant, kMajority, kWeighted };

struct DeliveredEvent {
  const EventType* type;
  EventPhase phase;
  float weight;  // 0 in a window's end.
};

// One event of one node, as the state block can hold it.
struct EventKey {
  uint32_t origin;
  uint32_t library : 8;  // Which of the character's programs has it.
  uint32_t type : 24;    // In that program's event_types.

  bool operator==(const EventKey&) const = default;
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
  };

  struct OpenWindow {
    EventKey key;
    const EventType* type;
    bool sampled = false;  // On this tick.
  };

  // Without `keeps_samples`, only what is delivered is kept.
  void Begin(Delivery delivery, bool keeps_samples);
  // A window that was open when the last tick ended.
  void Resume(EventKey key, const EventType& type) { open_.push_back({key, &type}); }
  // Ends the windows that nothing has sampled since Begin.
  void Finish();

  // Whether queries would see the events of a clip in the branch, and whether game code would get them.
  bool Sees(const Branch& branch) const { return keeps_samples_ && !branch.silent && branch.weight > 0; }
  bool Delivers(const Branch& branch) const {
    if (branch.silent) return false;
    if (delivery_ == Delivery::kDominant) return branch.dominant;
    return delivery_ == Delivery::kWeighted ? branch.weight > 0 : !branch.outgoing && branch.weight > 0.5;
  }

  void Point(const Branch& branch, EventKey key, const EventType& type);
  // `left` if the playhead has gone out of the window.
  void Window(const Branch& branch, EventKey key, const EventType& type, double progress = 0, bool left = false);

  // A state was left: its tags end, and unless its clips may still speak, their windows do too.
  void Leave(Origins state);
  // The nodes no longer run: all their windows end.
  void Drop(Origins nodes);
  // A blend's heaviest input has changed. Windows of the old one carry on in the new one, if it has the same.
  void HandOver(Origins from, Origins to) { handovers_.push_back({from, to}); }

  std::span<const Sample> samples() const { return samples_; }
  std::span<const OpenWindow> open_windows() const { return open_; }
  std::span<const DeliveredEvent> delivered() const { return delivered_; }

 private:
  struct Handover {
    Origins from;
    Origins to;
  };

  // Keeps the sample for queries if they can see it, and returns whether game code gets it.
  bool Record(const Branch& branch, Sample& sample);
  OpenWindow* FindOpen(EventKey key, const EventType& type);
  template <typename Predicate>
  void EndWhere(Predicate ends);

  Delivery delivery_ = Delivery::kDominant;
  bool keeps_samples_ = false;
  std::vector<Sample> samples_;
  std::vector<OpenWindow> open_;
  std::vector<Handover> handovers_;
  std::vector<DeliveredEvent> delivered_;
};

}  // namespace posecast::graph
