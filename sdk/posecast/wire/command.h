// The commands and options that game code gives to a world. The same types serve in process and over the network.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "posecast/pose/transform.h"
#include "posecast/wire/event.h"
#include "posecast/wire/hit.h"
#include "posecast/wire/interest.h"

namespace posecast {

// The type of a graph's parameter. An id is a string that names something, and a trigger is a one-shot bool.
enum class ParameterType : uint8_t { kBool = 1, kInt, kFloat, kId, kVector, kTarget, kTrigger };

constexpr std::string_view NameOf(ParameterType type) {
  constexpr std::array<std::string_view, 7> kNames = {"bool", "int", "float", "id", "vector", "target", "trigger"};
  const size_t index = static_cast<size_t>(type) - 1;
  return index < kNames.size() ? kNames[index] : "unknown";
}

// A point for a character to look at or reach for.
struct Target {
  enum class Space : uint8_t { kUnset, kCharacter, kWorld, kJoint };

  Space space = Space::kUnset;
  glm::dvec3 position{0.0};
  std::string joint;  // The joint whose space the position is in, for Space::kJoint.

  bool operator==(const Target&) const = default;
};

// A parameter's value. An id is a string. A trigger takes a bool, a float also takes an int, and a target also takes a
// vector in character space.
using Value = std::variant<bool, int32_t, double, std::string, glm::dvec3, Target>;

// Sets one of the graph's parameters.
struct SetParameter {
  std::string name;
  Value value;

  bool operator==(const SetParameter&) const = default;
};

// Sets the character's position and rotation in the world.
struct Place {
  Placement placement;
  bool teleport = false;  // Clients snap the character to its placement, instead of interpolating.
  // If one of these is true, the character keeps its position or its rotation, and that part of `placement` is unused.
  bool keeps_position = false;
  bool keeps_rotation = false;
};

// Sets the character's playback rate, from 0 to 100.
struct SetRate {
  double rate = 1;
};

// The way in which one pose gives way to another. In an inertial fade, what is left stops running, and its pose carries
// on at its own velocity while the new one takes over.
enum class FadeKind : uint8_t { kCross = 1, kInertial };

// Puts `machine` into `state` as a transition would, before the tick advances.
struct Play {
  std::string machine = "main";
  std::string state;
  double duration = 0;  // The length of the fade, in seconds.
  FadeKind fade = FadeKind::kCross;
};

// Fills a slot of the character's main graph with another graph.
struct Attach {
  std::string slot;
  std::string graph;
  bool replace = false;   // Without this, a slot that is filled is an error.
  double duration = 0;    // The length of the fade from the slot's last pose, in seconds.
  std::string variation;  // The variation of `graph` to use, or empty for none.
  FadeKind fade = FadeKind::kCross;
};

// Empties a slot of the character's main graph.
struct Detach {
  std::string slot;
  double duration = 0;  // The length of the fade from the slot's last pose, in seconds.
  FadeKind fade = FadeKind::kCross;
};

// Overrides the weight that the graph gives to the layers called `name`.
struct SetLayerWeight {
  std::string name;              // A layer in a child graph, group or slot is called NAME/LAYER.
  std::optional<double> weight;  // The weight, from 0 to 1. Leave it unset to remove the override.
};

// Switches the character to another graph. The character keeps its placement and rate, and the parameters, attached
// graphs and layer weights whose names the new graph also has. Parameters that are set immediately afterwards are in
// force when the new graph starts.
struct ChangeGraph {
  std::string graph;
  std::string variation;
  double duration = 0;  // The length of the fade from the last pose, in seconds.
  // The rig to run the graph on. If this is empty, it is the variation's rig, or else the one that the character was
  // given in place of its graph's own, or else the new graph's own.
  std::string rig;
  FadeKind fade = FadeKind::kCross;
};

// Play, pause or stop, for ControlClip. A pause keeps windows open. A stop ends them, and goes back to the start.
enum class Transport : uint8_t { kPlay = 1, kPause, kStop };

// Controls the clip of a character that has a rig and no graph. Each field that is set applies, in this order.
struct ControlClip {
  std::optional<std::string> name;  // Plays this clip from its start.
  std::optional<bool> loop;         // Clips loop until this says otherwise.
  std::optional<bool> reverse;
  std::optional<Transport> transport;
  // Moves the playhead to this time, in seconds. No point event fires, and the character does not move.
  std::optional<double> seek;
};

// Binds the character to a *blackboard*: a named set of values that characters share. Each value then drives the
// character's parameter of the same name.
struct Bind {
  std::string blackboard;
};

// Undoes a Bind. The character's parameters keep their current values.
struct Unbind {
  std::string blackboard;
};

// Keeps the character in the finest tier for every subscriber, whatever its distance and their budgets.
struct KeepFullDetail {
  bool keeps = true;
};

// Says whether root motion moves the character. It is reported either way.
struct ApplyRootMotion {
  bool applies = true;
};

// Sets the character's group bitmask, which HitFilter::groups is tested against. A bit may stand for a team, for
// example.
struct SetGroups {
  uint32_t groups = 1;
};

// Labels the commands in the same entry as the player's input number `id`. The subscriber that owns the character gets
// the id back in OwnedState::input, to reconcile its prediction.
//
// An entry whose tick is this id is a *timed input*, as a Prediction makes them. If that tick has passed, the entry
// applies on the next tick instead of failing. Since a player chose the tick, one that is over 5 s ahead is refused.
// The timed inputs for one tick apply in the order in which they were sent.
struct MarkInput {
  uint64_t id = 0;
};

// The most links that a chain of followers may have.
inline constexpr int kDeepestFollower = 8;

// Makes the character move with a socket of another. A `parent` of 0 detaches the character, which stays where it is.
struct Follow {
  CharacterId parent = 0;
  std::string socket;
  Placement offset;  // Where the character is, relative to the socket.

  bool operator==(const Follow&) const = default;
};

// Gives the character a weapon: a blade from `from_socket` to `to_socket`. While the event window called `window` is
// open, the blade's path is tested against hitboxes, and strikes each victim once a swing. The weapon replaces any of
// the same name, and continues that weapon's swing.
struct Wield {
  std::string name;
  std::string window;
  std::string from_socket;
  std::string to_socket;
  double radius = 0.02;    // The blade's radius, in metres.
  CharacterId prop = 0;    // The character that has the two sockets, or 0 if the wielder has them.
  double lag_seconds = 0;  // Victims are tested where they were this long ago, as the attacker sees them.
  HitFilter filter;        // Chooses the victims. The wielder is never one.
};

// Removes the weapon called `name`.
struct Unwield {
  std::string name;
};

// Turns the character into a ragdoll. If it is one already, this only pushes it.
struct StartRagdoll {
  glm::dvec3 impulse{0.0};          // The push, in newton-seconds and the world's axes.
  std::optional<glm::dvec3> point;  // Where in the world the push strikes. Without it, at the root body.
  bool moves_character = true;      // Says whether the character's placement follows its root body.
  bool collides = false;            // Makes it collide with the other ragdolls that have this set.
};

// Blends a ragdoll back into its animation.
struct StopRagdoll {
  double duration = 0.5;  // The length of the blend, in seconds.
  // Moves and turns the character, so that the pose which its graph has on that tick lies where its ragdoll does.
  bool align = false;
};

// Sets the character's size, from 0.01 to 100, where 1 is that of its rig. Its pose, root motion, hitboxes, weapons and
// ragdoll all grow with it.
struct SetScale {
  double scale = 1;
};

// Shows or hides a named part of the character's mesh, such as one of several weapons.
struct ShowPart {
  std::string name;
  bool visible = true;
};

// Any one command for a character. docs/development.md shows how to add a kind.
using Command = std::variant<SetParameter, Place, SetRate, Play, Attach, Detach, SetLayerWeight, ChangeGraph,
                             ControlClip, Bind, Unbind, KeepFullDetail, ApplyRootMotion, SetGroups, MarkInput, Follow,
                             Wield, Unwield, StartRagdoll, StopRagdoll, SetScale, ShowPart>;

// One entry of a batch: commands that apply to one character, all together or not at all.
struct CharacterCommands {
  CharacterId character = 0;
  std::vector<Command> commands;
  // The tick that the commands are for, or 0 for the next. Commands for a later tick are checked when it comes.
  uint64_t tick = 0;
};

// Overrides a character's placement between the two halves of a held tick, such as after the game's own collision.
struct Correction {
  CharacterId character = 0;
  Place place;
};

// Describes a character to spawn.
struct NewCharacter {
  std::string graph;
  std::string variation;
  Placement placement;
  std::vector<SetParameter> parameters;  // These values are in force when the graph starts.
  // A rig to run the graph on, in place of the graph's own. Without a graph, ControlClip plays the rig's clips.
  std::string rig;
  std::optional<uint64_t> seed;          // Seeds the graph's random choices. The default is the character's id.
  std::vector<std::string> blackboards;  // Blackboards to Bind to. Their values apply after `parameters`.
  uint64_t game_id = 0;                  // The game's own id for it, which comes back in reports, hits and frames.
  uint32_t groups = 1;                   // The bitmask for hit filters; see SetGroups.
  bool applies_root_motion = true;
  double scale = 1;  // See SetScale.
};

// The settings that a world is created with.
struct WorldOptions {
  double tick_rate = 30;    // Ticks a second.
  bool stepped = false;     // The world ticks only when it is told to, instead of on its own clock.
  std::vector<Tier> tiers;  // The streams' levels of detail, from the finest. Without any, DefaultTiers().
  // Subscribers get the values of these parameters and curves, for each character that has them.
  std::vector<std::string> exposed_parameters;
  std::vector<std::string> exposed_curves;

  double history_seconds = 1;          // How far back hit queries can look.
  std::optional<double> ground = 0.0;  // The height of the plane that ragdolls land on.
  // How far apart the two ticks of a hit query's Moment may be. 0 chooses a limit that allows for the slowest tier and
  // a few late frames.
  uint32_t max_moment_ticks = 0;
};

}  // namespace posecast
