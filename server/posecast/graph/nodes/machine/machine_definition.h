// A state machine as it was written, checked and with its names resolved. machine.h runs it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/expression/compile.h"
#include "posecast/graph/runtime/easing.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::v1 {
class MachineNode;
}

namespace posecast::graph {

class NodeCompiler;

// A compiled transition from one or more source states to a target state. docs/machines.md describes the members that a
// file gives.
struct Transition {
  // The target of a transition to "exit".
  static constexpr uint16_t kExit = 0xffff;

  uint16_t to = kExit;  // An index in the machine's states, or kExit.
  Condition when;
  std::vector<Latch> latches;    // The latch() calls in `when`, captured as the source state starts.
  double exit_time = 0;          // The progress that the source must have reached, or 0.
  double duration = 0;           // The length of the fade, in seconds.
  double duration_fraction = 0;  // If above 0, the fade lasts this share of the source's length instead.
  double offset = 0;             // The progress that the target starts at.
  Ease ease = Ease::kLinear;
  bool syncs = false;         // Whether the target takes over the source's phase.
  bool is_early = false;      // Whether the transition is also tried before the states advance.
  bool takes_motion = false;  // Whether the target has all the root motion from the start of the fade.
  bool is_inertial = false;   // Whether the source stops running, and coasts through the fade.
};

// One state of a machine. Its events are indices in the program's event_types.
struct State {
  // An event that fires once, `time` seconds after the state is entered.
  struct Timed {
    double time;
    uint32_t event;
  };

  // An event that fires `time` seconds into each loop of the state's pose.
  struct Repeating {
    double time;
    uint32_t event;
    Field<double> next_loop;  // The loop to fire in next, plus 1; or 0 while that is not known.
  };

  std::string name;
  NodePointer pose;
  OriginRange origins;  // The first origin is the state's own.
  std::vector<uint32_t>
      transitions_out;  // The transitions that leave the state and are not muted, as the file lists them.
  std::vector<uint32_t> on_enter;
  std::vector<uint32_t> on_settle;  // The events that fire when the state has fully faded in.
  std::vector<uint32_t> on_exit;
  std::vector<uint32_t> tags;  // The windows that stay open while the state is active.
  std::vector<Timed> timed;
  std::vector<Repeating> repeating;
  // A fast test (see decision.h) that gives how many of `transitions_out`, from the start, can be skipped because the
  // first clause of each one's condition is false.
  Decision first_candidate;
  // Like `first_candidate`, but also skips the transitions that wait for the pose to reach some progress. It applies
  // until the pose reaches `least_awaited_progress`.
  Decision first_candidate_while_waiting;
  double least_awaited_progress = 0;  // The lowest progress that a transition waits for, or 0 if none waits.
  bool has_early_transition = false;
  bool samples_while_active = false;  // Whether the state has tags or timed events.
  bool has_sync_member = false;       // Whether some of its pose is in a named sync group.
};

// All that is immutable about one machine. The constructor compiles it.
struct MachineDefinition {
  // A state that the machine starts in, instead of the initial one, if the condition holds.
  struct Entry {
    uint16_t to;
    Expression when;
  };

  MachineDefinition(const v1::MachineNode& message, const NodeCompiler& compiler);

  // Returns the index of the state whose name is `state`, or nothing if there is none.
  std::optional<uint16_t> FindState(std::string_view state) const;

  std::string name;           // The machine's name, after the prefix of the child graphs that it is in.
  std::vector<State> states;  // Sorted by name.
  std::vector<Transition> transitions;
  std::vector<Entry> entries;
  uint16_t initial = 0;
};

// Reports advice to the graph's author about unreachable states, and about non-looping states that have no way out.
void AdviseOn(const MachineDefinition& machine, const v1::MachineNode& message, const NodeCompiler& compiler);

}  // namespace posecast::graph
