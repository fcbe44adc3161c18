#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/event_log.h"
#include "posecast/graph/expression/bytecode.h"
#include "posecast/graph/state.h"
#include "posecast/wire/command.h"

namespace posecast::graph {

class Node;

struct Trigger {
  // The age of one that a transition has used, and the lifetime of one that has none: so a used one always expires.
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  Field<double> is_set;
  Field<double> age;
  double lifetime = kForever;
};

struct Parameter {
  ParameterInfo info;
  Field<double> cells;
  int trigger = -1;        // In Program::triggers.
  std::string default_id;  // An id's default, of which the state has only the hash.
};

// A parameter or a value, as an expression sees it.
struct Symbol {
  std::string name;
  ParameterType type = ParameterType::kFloat;
  Expression expression;
  std::vector<int> triggers;  // Those that a transition uses up by naming it.
  int depth = 0;              // Of the values that it is computed through.
};

struct NamedValue {
  Expression expression;
  uint32_t first_cell = 0;  // In the workspace.
};

struct Slot {
  std::string name;
  const Node* node = nullptr;
  bool inherits = false;
  Field<uint64_t> attached;  // The id of the program in it, or 0.
};

// A compiled graph, with its children inlined. Immutable, and shared by all characters that run it.
struct Program {
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  const Parameter* FindParameter(std::string_view parameter_name) const;

  std::string name;
  uint64_t id = 0;                               // A hash of the name and the variation's.
  std::shared_ptr<const Rig> rig;                // The main file's.
  std::vector<std::shared_ptr<const Rig>> rigs;  // All that it plays clips of.
  Library library;
  const Library* const only_library = &library;  // A list of one, for the recipes of a character with empty slots.

  std::unique_ptr<const Node> root;
  Delivery delivery = Delivery::kDominant;
  std::vector<Slot> slots;

  StateLayout layout;
  std::vector<std::byte> initial_state;
  std::vector<Parameter> parameters;  // By name.
  std::vector<Trigger> triggers;
  std::vector<Symbol> symbols;  // The main file's parameters and values, by name.

  std::vector<Instruction> code;
  std::vector<NamedValue> values;
  uint32_t value_cells = 0;
  bool reads_events = false;

  std::vector<const EventType*> event_types;
  std::deque<EventType> graph_events;
};

}  // namespace posecast::graph
