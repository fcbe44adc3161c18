// The commands that a character's graph handles.
//
// A command is handled in two halves. When it is sent, it is resolved: checked against the character's program, with
// its names looked up. On the next tick, the resolved command is applied to the character's state.
//
// To add a command, declare a struct here with the three members that CommandHandler asks for, add the struct to
// ResolvedCommand, and define its Resolve and Apply side by side in resolved_command.cc.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/nodes/player.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

struct CommandTarget;
struct InstanceState;

// Holds if `Handler` is what a command of type `C` resolves to. Its static Resolve gets the program that the character
// will be running by the time that the command is applied.
template <typename Handler, typename C>
concept Resolves = requires(const C& command, const Program& program, const Catalog& catalog) {
  { Handler::Resolve(command, program, catalog) } -> std::same_as<absl::StatusOr<Handler>>;
};

// Holds if `Handler` resolves any of the variant's alternatives.
template <typename Handler, typename Commands>
inline constexpr bool kResolvesAny = false;
template <typename Handler, typename... C>
inline constexpr bool kResolvesAny<Handler, std::variant<C...>> = (Resolves<Handler, C> || ...);

// What every resolved command must have:
// - Resolve, once for each type of command that resolves to it.
// - depends_on_state, which says whether Apply can still fail, depending on the state that it finds. Such a command
//   gets a CommandTrial when it is sent.
// - Apply, which changes the character's state at the start of a tick.
template <typename Handler>
concept CommandHandler =
    kResolvesAny<Handler, Command> && requires(const Handler& handler, const CommandTarget& target) {
      { handler.depends_on_state() } -> std::same_as<bool>;
      { handler.Apply(target) } -> std::same_as<absl::Status>;
    };

// Sets one of the main graph's parameters. The value has already been converted to the cells that store it.
struct SetCells {
  static absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return false; }
  absl::Status Apply(const CommandTarget& target) const;

  const Parameter* parameter;
  Cells cells;
};

// Moves the character.
struct MoveCharacter {
  static absl::StatusOr<MoveCharacter> Resolve(const Place& place, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return false; }
  absl::Status Apply(const CommandTarget& target) const;

  Place place;  // The command, with its rotation normalized.
};

// Sets the character's playback rate.
struct SetPlaybackRate {
  static absl::StatusOr<SetPlaybackRate> Resolve(const SetRate& set, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return false; }
  absl::Status Apply(const CommandTarget& target) const;

  double rate;
};

// Sets the character's size.
struct Resize {
  static absl::StatusOr<Resize> Resolve(const SetScale& set, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return false; }
  absl::Status Apply(const CommandTarget& target) const;

  double scale;
};

// Makes a state machine enter a state. The names are not looked up until Apply, since the machine must be running at
// that moment.
struct EnterState {
  static absl::StatusOr<EnterState> Resolve(const Play& play, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return true; }
  absl::Status Apply(const CommandTarget& target) const;

  Play play;
};

// Attaches a graph to one of the main graph's slots, or empties the slot.
struct FillSlot {
  static absl::StatusOr<FillSlot> Resolve(const Attach& attach, const Program& program, const Catalog& catalog);
  static absl::StatusOr<FillSlot> Resolve(const Detach& detach, const Program& program, const Catalog& catalog);
  static bool depends_on_state() { return true; }
  absl::Status Apply(const CommandTarget& target) const;

  size_t slot;              // An index in the main program's slots.
  const Program* attached;  // The graph to attach, or null to empty the slot.
  bool replace;             // Whether the slot may already be filled.
  double duration;          // The length of the fade from the slot's last pose, in seconds.
  FadeKind fade;
};

// Overrides a layer's weight, or clears the override.
struct OverrideLayerWeight {
  static absl::StatusOr<OverrideLayerWeight> Resolve(const SetLayerWeight& set, const Program& program,
                                                     const Catalog& catalog);
  bool depends_on_state() const { return !field; }
  absl::Status Apply(const CommandTarget& target) const;

  // The field that holds the override, if the main graph has the layer. Otherwise the layer is looked for by `name`,
  // among the graphs that are attached when the command is applied.
  std::optional<Field<double>> field;
  std::string name;
  double weight;  // A weight from 0 to 1, or kNoWeightOverride.
};

// Replaces the character's main program. A world also makes one of these to switch a character to the reloaded assets.
struct ChangeProgram {
  static absl::StatusOr<ChangeProgram> Resolve(const ChangeGraph& change, const Program& current,
                                               const Catalog& catalog);
  static bool depends_on_state() { return true; }
  absl::Status Apply(const CommandTarget& target) const;

  const Program* program;
  double duration;  // The length of the fade from the last pose, in seconds.
  // Set only for a reload, in which `program` is another version of the character's own. Its machines then resume in
  // their states, and its attached graphs are replaced by their versions in this catalog.
  std::shared_ptr<const Catalog> reloaded;
  FadeKind fade = FadeKind::kCross;
};

// Controls the clip of a character that has a rig and no graph.
struct ControlPlayer {
  static absl::StatusOr<ControlPlayer> Resolve(const ControlClip& command, const Program& program,
                                               const Catalog& catalog);
  static bool depends_on_state() { return true; }
  absl::Status Apply(const CommandTarget& target) const;

  Player::Control control;
};

// A variant that does not compile unless every alternative is a complete handler.
template <CommandHandler... Handlers>
using HandlerVariant = std::variant<Handlers...>;

// A command that has been resolved, and is waiting for the tick. This is the only list of the graph's handlers.
using ResolvedCommand = HandlerVariant<SetCells, MoveCharacter, SetPlaybackRate, Resize, EnterState, FillSlot,
                                       OverrideLayerWeight, ChangeProgram, ControlPlayer>;

// Counts the variant's alternatives that resolve a command of type `C`.
template <typename C, typename Handlers>
inline constexpr int kHandlerCount = 0;
template <typename C, typename... Handlers>
inline constexpr int kHandlerCount<C, std::variant<Handlers...>> = (int{Resolves<Handlers, C>} + ...);

// Whether the graph handles commands of type `C`. A world handles all the others, such as Bind and Follow.
template <typename C>
inline constexpr bool kIsGraphCommand = kHandlerCount<C, ResolvedCommand> > 0;

// The character that a command is being applied to. Its tick has begun, and its nodes have not advanced yet.
struct CommandTarget {
  InstanceState& state;
  Workspace& workspace;
  std::span<const ResolvedCommand> later_commands;  // The commands that come after this one on the same tick.
};

// Checks a command and looks up its names. A command that is not a graph command is an error. Any thread may call this.
absl::StatusOr<ResolvedCommand> Resolve(const Command& command, const Program& program, const Catalog& catalog);
// Looks up the parameter that `set` names, and converts the value to the parameter's type.
absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program);
// Checks that a placement is within the limits, and returns it with its rotation normalized.
absl::StatusOr<Placement> Resolve(const Placement& placement);
// Returns `scale` if a character may have that size.
absl::StatusOr<double> CheckScale(double scale);

// Returns whether applying the command can still fail, depending on the state that it finds.
inline bool DependsOnState(const ResolvedCommand& command) {
  return std::visit([](const auto& handler) { return handler.depends_on_state(); }, command);
}

// Applies the commands one after another, and stops at the first that fails. BeginTick must have been called.
absl::Status ApplyCommands(std::span<const ResolvedCommand> commands, InstanceState& state, Workspace& workspace);

// A compact form for the commands that set a number or a flag, or move the character, which are nearly all commands.
// These are applied first, so to keep the order, none is added once a command of any other kind is waiting.
struct SimpleCommands {
  // A new value for a parameter that takes one cell.
  struct Assignment {
    const Parameter* parameter;
    double cell;
  };

  // Adds all the commands and returns true; or adds none, if any of them is invalid or is of another kind.
  bool Take(std::span<const Command> commands, const Program& program);
  void Clear() {
    assignments.clear();
    placement.reset();
  }

  std::vector<Assignment> assignments;
  std::optional<Placement> placement;  // Where the last Place command puts the character.
};

// All the graph commands that are waiting for one character's next tick.
struct ResolvedCommands {
  // Counts the commands, except for the moves in `simple`, which overwrite one another and so take no extra room.
  size_t size() const { return simple.assignments.size() + list.size(); }
  bool empty() const { return size() == 0 && !simple.placement; }
  void Clear() {
    simple.Clear();
    list.clear();
    next_program = nullptr;
  }

  SimpleCommands simple;              // The commands to apply first.
  std::vector<ResolvedCommand> list;  // The remaining commands, as they were sent.
  // The program of the last ChangeProgram in `list`, or null if there is none. The world keeps this up to date.
  const Program* next_program = nullptr;
};

}  // namespace posecast::graph
