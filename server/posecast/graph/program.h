// A compiled graph, and the tables that it is made of.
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

namespace posecast::v1 {
class Graph;
}

namespace posecast::graph {

struct ClipPlayer;
class Node;
class Player;
class SlotNode;

// The state fields and lifetime of a trigger: a bool parameter that stays set until a transition consumes it or it
// expires.
struct Trigger {
  // The lifetime of a trigger that never times out. Consuming a trigger sets its age to this value, so that it is
  // cleared at the end of the tick whatever its lifetime.
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  Field<double> is_set;
  Field<double> age;           // The seconds since the trigger was set.
  double lifetime = kForever;  // The age at which the trigger is cleared, in seconds.
};

// An input of the graph that game code sets.
struct Parameter {
  ParameterInfo info;
  Field<double> cells;   // The parameter's value, in the form that values.h describes.
  int trigger = -1;      // An index in Program::triggers, or -1 if the parameter is not a trigger.
  bool is_read = false;  // Whether any expression may read the parameter.
  uint64_t id = Hash(info.name);
};

// The dependencies of an expression: all that it reads, directly or through values (a graph's named expressions).
struct Uses {
  // Merges in the dependencies of `other`.
  void Add(const Uses& other);
  // Sorts `triggers` and `events`, and removes their duplicates.
  void RemoveDuplicates();

  std::vector<int> triggers;       // Indices in Program::triggers. A transition with this condition consumes them.
  std::vector<uint32_t> readings;  // Indices in Program::readings.
  std::vector<uint64_t> events;    // The ids of the events and curves that the expression names.
  bool samples = false;            // Whether it queries any sampled event or curve, named or not.
  bool source_state = false;       // Whether it reads anything of a transition's source state.
  bool progress = false;           // Whether it reads the source state's `progress` or `finished`.
};

// A compiled expression with its type and dependencies. A named Symbol is a parameter or a value that other expressions
// can refer to.
struct Symbol {
  std::string name;
  ParameterType type = ParameterType::kFloat;
  Expression expression;
  Uses uses;
  int depth = 0;  // The length of the longest chain of values that the symbol is computed through.
};

// A parameter, value or state property whose current value can be shown in an explanation, the debugging report of why
// transitions are not taken.
struct Reading {
  std::string name;
  ParameterType type;
  Expression expression;
};

// One of a graph's `values`, or another expression that is evaluated at most once a tick and cached in the workspace.
struct NamedValue {
  Expression expression;
  uint32_t first_cell = 0;  // An index in Workspace::value_cells, counted from the program's first cell.
};

// The value of a layer's field in Program::layer_weights while game code is not overriding the layer's weight.
inline constexpr double kNoWeightOverride = -1;

// A point in the main graph to which game code can attach another graph.
struct Slot {
  std::string name;
  const SlotNode* node = nullptr;
  bool inherits = false;     // Whether an attached graph's parameters follow those of the main graph.
  Field<uint64_t> attached;  // The id of the attached program, or 0.
};

// One of the graph files that a program was compiled from.
struct ProgramSource {
  std::shared_ptr<const v1::Graph> graph;
  std::shared_ptr<const Rig> rig;
  uint64_t assets = 0;  // A hash of the file and its rig.
  // The index in Program::sources of each child graph that exists, by its path as this graph writes it.
  std::map<std::string, uint32_t> children;
};

// A compiled graph, with its child graphs and groups inlined. Once it is complete it is immutable, and is shared by all
// the characters that run it, on any thread. It must be owned by a shared_ptr.
struct Program : std::enable_shared_from_this<Program> {
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Returns the Program::id of one variation of a graph, on the rig called `body` if that is not empty.
  static uint64_t IdOf(const std::string& graph, const std::string& variation, const std::string& body = "") {
    return Hash(graph + '\n' + variation + (body.empty() ? "" : '\n' + body));
  }
  // Returns the Program::id of the program that plays the clips of `rig` without a graph.
  static uint64_t IdOfPlayer(const std::string& rig) { return IdOf("", rig); }

  // Returns the parameter called `parameter_name`, or null. Only the names' hashes are compared, as with any id.
  const Parameter* FindParameter(std::string_view parameter_name) const {
    const uint64_t wanted = Hash(parameter_name);
    for (uint64_t at = wanted >> 32;; ++at) {
      const Parameter* parameter = parameter_table[at & (parameter_table.size() - 1)];
      if (parameter == nullptr || parameter->id == wanted) return parameter;
    }
  }
  // Returns whether `parameter` is an element of `parameters`, by its address.
  bool Owns(const Parameter& parameter) const {
    return std::less_equal()(parameters.data(), &parameter) &&
           std::less()(&parameter, parameters.data() + parameters.size());
  }
  // Builds `parameter_table`, `version` and `initial_state`. Call it once, as the last step of compilation.
  void Complete();
  // Adds `clip` to `library` and its events to `event_types`, and returns a player for it. The clip must outlive the
  // program.
  ClipPlayer AddClip(const RigClip& clip);

  std::string name;
  std::string variation;
  std::string body;  // The name of the rig that the game asked for in place of the graph's own, or empty.
  // The Rig::assets of the graph's own rig, if `body` or the variation has replaced it. Otherwise it is 0.
  uint64_t replaced_rig = 0;
  uint64_t assets = 0;             // A hash of the contents of all its source files.
  uint64_t id = 0;                 // A hash of `name`, `variation` and `body`.
  uint64_t edition = 0;            // The edition of the first catalog that had this program.
  uint64_t version = 0;            // A hash that is equal for programs that no player or client could tell apart.
  uint32_t import_revision = 1;    // The highest Rig::import_revision among its rigs.
  std::shared_ptr<const Rig> rig;  // The rig of its characters.
  std::vector<std::shared_ptr<const Rig>> rigs;  // All the rigs whose clips it plays.
  Library library;                               // The clips and masks that its recipes name.
  const Library* const only_library = &library;  // A list of one library, for characters with no other program.
  // What a predicting client needs to compile the program again: its files, with the main graph first, and the names of
  // the clips that they use. A program that plays a rig's clips without a graph has neither.
  std::vector<ProgramSource> sources;
  std::set<std::string> clip_names;
  std::set<std::string> set_morphs;  // The names of the morph targets that its nodes set.

  std::unique_ptr<const Node> root;
  Delivery delivery = Delivery::kDominant;  // Which clips' events reach game code when clips are blended.
  std::vector<Slot> slots;
  std::map<std::string, Field<double>> layer_weights;  // The field of each named layer's weight override.
  const Player* player = nullptr;  // The root, if this program plays a rig's clips without a graph; otherwise null.

  StateLayout layout;                    // The fields of a character's state.
  std::vector<std::byte> initial_state;  // The state that a new character starts with.
  // Functions that migrate the fields of a snapshot that is older than `import_revision`. Such a snapshot measures a
  // looping clip's time from 0, rather than from the clip's first key.
  std::vector<std::function<void(std::byte* fields)>> upgrades;
  std::vector<Parameter> parameters;                          // Sorted by name.
  std::vector<const Parameter*> parameter_table = {nullptr};  // A hash table with open addressing. It is never full.
  std::vector<Trigger> triggers;
  std::vector<Symbol> symbols;  // The main file's parameters and values, sorted by name.

  std::vector<Instruction> code;       // The bytecode of all its expressions.
  std::vector<RangeTest> range_tests;  // The fast form of its simple conditions. See decision.h.
  std::vector<NamedValue> values;
  uint32_t value_cells = 0;   // How many cells of the workspace `values` need.
  bool reads_events = false;  // Whether any expression queries sampled events or curves.
  bool reads_feet = false;    // Whether any expression queries foot events.
  std::vector<Reading> readings;
  std::map<uint64_t, std::string> ids;  // The text of each id literal and event name in the graph, by its hash.

  std::vector<const EventType*> event_types;  // The events of all its clips, nodes and states.
  std::deque<EventType> graph_events;         // Owns the event types of its states and tags.
  // The names of the windows that it can open, which a weapon may strike in.
  std::set<std::string, std::less<>> windows;
  // Modified copies of rigs' clips, which share the originals' keyframes. A copy has a node's graph events added, or
  // has a parent rig's data merged in, or is trimmed for looping.
  std::deque<RigClip> own_clips;
};

}  // namespace posecast::graph
