// What game code says to a world. The same types serve in process and over the network.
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

enum class ParameterType : uint8_t { kBool = 1, kInt, kFloat, kId, kVector, kTarget, kTrigger };

constexpr std::string_view NameOf(ParameterType type) {
  constexpr std::array<std::string_view, 7> kNames = {"bool", "int", "float", "id", "vector", "target", "trigger"};
  const size_t index = static_cast<size_t>(type) - 1;
  return index < kNames.size() ? kNames[index] : "unknown";
}

// A point to reach for.
struct Target {
  enum class Space : uint8_t { kUnset, kCharacter, kWorld, kJoint };

  Space space = Space::kUnset;
  glm::dvec3 position{0.0};
  std::string joint;  // For kJoint.

  bool operator==(const Target&) const = default;
};

// A parameter's value. An id is a string. A trigger takes a bool, a float also an int, and a target also a vector in
// character space.
using Value = std::variant<bool, int32_t, double, std::string, glm::dvec3, Target>;

struct SetParameter {
  std::string name;
  Value value;

  bool operator==(const SetParameter&) const = default;
};

// Moves the character.
struct Place {
  Placement placement;
  bool teleport = false;  // Otherwise clients slide it there over the tick.
  // With one of these, the character keeps what it has, and that part of `placement` is not used.
  bool keeps_position = false;
  bool keeps_rotation = false;
};

// The character's playback rate, 0 to 100.
struct SetRate {
  double rate = 1;
};

// Enters a state as a transition would, before the tick advances.
struct Play {
  std::string machine = "main";
  std::string state;
  double duration = 0;  // The fade, in seconds.
};

// Fills a slot of the character's main graph.
struct Attach {
  std::string slot;
  std::string graph;
  bool replace = false;  // Without this, a slot that is filled is an error.
  double duration = 0;   // Of the fade from the slot's last pose, in seconds.
  std::string variation;
};

struct Detach {
  std::string slot;
  double duration = 0;
};

struct SetLayerWeight {
  std::string name;              // A layer in a child graph, group or slot is NAME/LAYER.
  std::optional<double> weight;  // 0 to 1. Without it, the layer's own weight is back in force.
};

// Starts another graph. The character keeps its placement and rate, and the parameters, attached graphs and layer
// weights for which that graph has the same names. Parameters that are set straight afterwards count from its start.
struct ChangeGraph {
  std::string graph;
  std::string variation;
  double duration = 0;  // Of the fade from the last pose, in seconds.
};

// A pause keeps windows open. A stop ends them, and goes back to the start.
enum class Transport : uint8_t { kPlay = 1, kPause, kStop };

// For a character that has a rig and no graph. Each field that is set applies, in this order.
struct ControlClip {
  std::optional<std::string> name;  // Plays this clip from its start.
  std::optional<bool> loop;         // At first true.
  std::optional<bool> reverse;
  std::optional<Transport> transport;
  std::optional<double> seek;  // Seconds. No point event fires, and the character does not move.
};

// From now on, the blackboard's values drive the character's parameters of the same names.
struct Bind {
  std::string blackboard;
};

struct Unbind {
  std::string blackboard;
};

// Keeps the character in the first tier for every subscriber, whatever its distance and their budgets.
struct KeepFullDetail {
  bool keeps = true;
};

// Root motion is always reported. This says whether it also moves the character.
struct ApplyRootMotion {
  bool applies = true;
};

// Bits for hit filters, such as its team's.
struct SetGroups {
  uint32_t groups = 1;
};

// The id of the player's input that these commands are, which the character's owner is told.
struct MarkInput {
  uint64_t id = 0;
};

inline constexpr int kDeepestFollower = 8;

// Ties the character to another's socket. Without a parent, it lets go and stays where it is.
struct Follow {
  CharacterId parent = 0;
  std::string socket;
  Placement offset;  // From the socket.

  bool operator==(const Follow&) const = default;
};

// Sweeps a blade between two sockets while the character has a window open, and strikes each victim once a swing. It
// replaces the weapon of its name, and goes on with that one's swing.
struct Wield {
  std::string name;
  std::string window;
  std::string from_socket;
  std::string to_socket;
  double radius = 0.02;
  CharacterId prop = 0;    // The character that has those sockets, if it is not the wielder.
  double lag_seconds = 0;  // Victims are where they were this long ago: as the attacker sees them.
  HitFilter filter;        // The wielder is never struck.
};

struct Unwield {
  std::string name;
};

// For one that is limp already, this only pushes it.
struct StartRagdoll {
  glm::dvec3 impulse{0.0};          // Newton-seconds, in the world.
  std::optional<glm::dvec3> point;  // Where that strikes. Default: its root body.
  bool moves_character = true;      // Its placement follows its root body.
};

struct StopRagdoll {
  double duration = 0.5;  // Of the blend back into its animation, in seconds.
};

using Command = std::variant<SetParameter, Place, SetRate, Play, Attach, Detach, SetLayerWeight, ChangeGraph,
                             ControlClip, Bind, Unbind, KeepFullDetail, ApplyRootMotion, SetGroups, MarkInput, Follow,
                             Wield, Unwield, StartRagdoll, StopRagdoll>;

struct CharacterCommands {
  CharacterId character = 0;
  std::vector<Command> commands;
  uint64_t tick = 0;  // That they are for; 0 is the next. Those for a later one are checked when it comes.
};

// Where a character really is, between the two halves of a tick.
struct Correction {
  CharacterId character = 0;
  Place place;
};

struct NewCharacter {
  std::string graph;
  std::string variation;
  Placement placement;
  std::vector<SetParameter> parameters;  // In force when the graph starts.
  std::string rig;                       // Instead of a graph: it plays one clip at a time, as ControlClip says.
  std::optional<uint64_t> seed;          // Of all that its graph leaves to chance. Default: its id.
  std::vector<std::string> blackboards;  // It is bound to these. Their values come after `parameters`.
  uint64_t game_id = 0;                  // The game's own name for it, which comes back with what is told of it.
  uint32_t groups = 1;
  bool applies_root_motion = true;
};

struct WorldOptions {
  double tick_rate = 30;
  bool stepped = false;     // Ticks only when told to, instead of on its own clock.
  std::vector<Tier> tiers;  // From the finest. Without any, DefaultTiers().
  // Those that subscribers get, of the characters that have them.
  std::vector<std::string> exposed_parameters;
  std::vector<std::string> exposed_curves;

  double history_seconds = 1;          // How far back hit queries can look.
  std::optional<double> ground = 0.0;  // The height of the plane that ragdolls land on.
  // How far apart the two ticks of a hit query's Moment may be. With 0, it is enough for the tiers and a few late
  // frames.
  uint32_t max_moment_ticks = 0;
};

}  // namespace posecast
