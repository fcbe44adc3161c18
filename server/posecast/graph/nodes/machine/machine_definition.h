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

struct Transition {
  static constexpr uint16_t kExit = 0xffff;

  uint16_t to = kExit;
  Condition when;
  std::vector<Latch> latches;
  double exit_time = 0;
  double duration = 0;
  double duration_fraction = 0;
  double offset = 0;
  Ease ease = Ease::kLinear;
  bool syncs = false;
  bool is_early = false;
  bool takes_motion = false;
};

// Events are indices of the program's event_types.
struct State {
  struct Timed {
    double time;
    uint32_t event;
  };

  struct Repeating {
    double time;
    uint32_t event;
    Field<double> next_loop;  // The one to fire in, plus 1; or 0 while that is not known.
  };

  std::string name;
  NodePointer pose;
  Origins origins;                 // The first is the state's own.
  std::vector<uint32_t> ways_out;  // The transitions that leave it and are not muted, in file order.
  std::vector<uint32_t> on_enter;
  std::vector<uint32_t> on_settle;
  std::vector<uint32_t> on_exit;
  std::vector<uint32_t> tags;
  std::vector<Timed> timed;
  std::vector<Repeating> repeating;
  // Answers how many of those can be passed over, since the first thing that their conditions ask is false.
  Decision first_way_out;
  // The same, also passing over those that wait for its pose, while that is short of this progress.
  Decision first_way_out_until_then;
  double least_awaited = 0;  // 0 if none waits.
  bool has_early_way_out = false;
  bool samples_while_active = false;  // It has tags or timed events.
  bool has_sync_member = false;       // Some of its pose is in a named sync group.
};

struct MachineDefinition {
  struct Entry {
    uint16_t to;
    Expression when;
  };

  MachineDefinition(const v1::MachineNode& message, const NodeCompiler& compiler);

  std::optional<uint16_t> FindState(std::string_view state) const;

  std::string name;           // With its child graphs' prefix.
  std::vector<State> states;  // By name.
  std::vector<Transition> transitions;
  std::vector<Entry> entries;
  uint16_t initial = 0;
};

// Tells of states that nothing leads to, and of one-shots that nothing leads out of.
void AdviseOn(const MachineDefinition& machine, const v1::MachineNode& message, const NodeCompiler& compiler);

}  // namespace posecast::graph
