// A state machine as it was written, checked and with its names resolved. machine.h runs it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/node.h"

namespace posecast::v1 {
class MachineNode;
}

namespace posecast::graph {

class NodeCompiler;

struct Transition {
  static constexpr uint16_t kExit = 0xffff;

  uint16_t to = kExit;
  Expression when;
  std::vector<int> triggers;
  std::vector<Latch> latches;
  double exit_time = 0;
  double duration = 0;
  double duration_fraction = 0;
  double offset = 0;
};

// Events are indices of the program's event_types.
struct State {
  struct Timed {
    double time;
    uint32_t event;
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

}  // namespace posecast::graph
