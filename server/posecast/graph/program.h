#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/expression/bytecode.h"
#include "posecast/graph/expression/decision.h"
#include "posecast/graph/runtime/event_log.h"
#include "posecast/graph/runtime/state.h"
#include "posecast/wire/command.h"
#include "posecast/wire/query.h"

namespace posecast::graph {

struct ClipPlayer;
class Node;
class Player;
class SlotNode;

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
  int trigger = -1;  // In Program::triggers.
  bool is_read = false;
  uint64_t id = Hash(info.name);
};

// What an expression reads, directly or through values.
struct Uses {
  void Add(const Uses& other);
  // Removes repeats.
  void Tidy();

  std::vector<int> triggers;       // Those that a transition uses up by naming it.
  std::vector<uint32_t> readings;  // In Program::readings.
  std::vector<uint64_t> events;
  bool samples = false;  // Of events or curves, named or not.
  bool source_state = false;
  bool progress = false;  // Of the source state: its `progress` or `finished`.
};

// A parameter or a value, as an expression sees it.
struct Symbol {
  std::string name;
  ParameterType type = ParameterType::kFloat;
  Expression expression;
  Uses uses;
  int depth = 0;  // Of the values that it is computed through.
};

// Something that an explanation can show the value of.
struct Reading {
  std::string name;
  ParameterType type;
  Expression expression;
};

struct NamedValue {
  Expression expression;
  uint32_t first_cell = 0;  // In the workspace.
};

inline constexpr double kOwnWeight = -1;

struct Slot {
  std::string name;
  const SlotNode* node = nullptr;
  bool inherits = false;
  Field<uint64_t> attached;  // The id of the program in it, or 0.
};

// A compiled graph, with its children inlined. Immutable, and shared by all characters that run it.
struct Program : std::enable_shared_from_this<Program> {
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  static uint64_t IdOf(const std::string& graph, const std::string& variation) {
    return Hash(graph + '\n' + variation);
  }
  static uint64_t IdOfPlayer(const std::string& rig) { return IdOf("", rig); }

  // By the name's hash, as with any id.
  const Parameter* FindParameter(std::string_view parameter_name) const {
    const uint64_t wanted = Hash(parameter_name);
    for (uint64_t at = wanted >> 32;; ++at) {
      const Parameter* parameter = parameter_table[at & (parameter_table.size() - 1)];
      if (parameter == nullptr || parameter->id == wanted) return parameter;
    }
  }
  // Call this once all else is in place. It fills in the tables of names, the version and the initial state.
  void Complete();
  // Puts the clip in the library, and its events among the event types.
  ClipPlayer Add(const RigClip& clip);

  std::string name;
  std::string variation;
  uint64_t assets = 0;   // A hash of what all its files say.
  uint64_t id = 0;       // A hash of the name and the variation's.
  uint64_t edition = 0;  // Of the first catalog that had it.
  uint64_t version = 0;  // Two programs with the same version are alike in all that a player or a client could tell.
  uint32_t import_revision = 1;                  // The latest of its rigs'.
  std::shared_ptr<const Rig> rig;                // The main file's.
  std::vector<std::shared_ptr<const Rig>> rigs;  // All that it plays clips of.
  Library library;
  const Library* const only_library = &library;  // A list of one, for the recipes of a character with empty slots.

  std::unique_ptr<const Node> root;
  Delivery delivery = Delivery::kDominant;
  std::vector<Slot> slots;
  std::map<std::string, Field<double>> layer_weights;  // Those that game code has set; otherwise kOwnWeight.
  const Player* player = nullptr;                      // The root, if it is a rig's program and not a graph's.

  StateLayout layout;
  std::vector<std::byte> initial_state;
  // Each converts some fields of a snapshot from before `import_revision`, whose loops started at 0 and not at their
  // clip's first key.
  std::vector<std::function<void(std::byte* fields)>> upgrades;
  std::vector<Parameter> parameters;                          // By name.
  std::vector<const Parameter*> parameter_table = {nullptr};  // Open addressing, and never full.
  std::vector<Trigger> triggers;
  std::vector<Symbol> symbols;  // The main file's parameters and values, by name.

  std::vector<Instruction> code;
  std::vector<Question> questions;
  std::vector<NamedValue> values;
  uint32_t value_cells = 0;
  bool reads_events = false;
  bool reads_feet = false;
  std::vector<Reading> readings;
  std::map<uint64_t, std::string> ids;  // The names of those that it spells out.

  std::vector<const EventType*> event_types;
  std::deque<EventType> graph_events;
  // The names of the windows that it can open, which a weapon may strike in.
  std::set<std::string, std::less<>> windows;
  // Copies of rigs' clips that share their keys: with a node's graph events, with a parent's data, or as loops.
  std::deque<RigClip> own_clips;
};

}  // namespace posecast::graph
