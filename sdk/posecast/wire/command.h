// What game code says to a world, and what it can read back. The same types serve in process and over the network.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "posecast/pose/transform.h"
#include "posecast/wire/event.h"

namespace posecast {

enum class ParameterType : uint8_t { kBool = 1, kInt, kFloat, kId, kVector, kTarget, kTrigger };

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
};

struct Detach {
  std::string slot;
};

using Command = std::variant<SetParameter, Place, SetRate, Play, Attach, Detach>;

struct CharacterCommands {
  CharacterId character = 0;
  std::vector<Command> commands;
};

struct NewCharacter {
  std::string graph;
  std::string variation;
  Placement placement;
  std::vector<SetParameter> parameters;  // In force when the graph starts.
};

struct ActiveState {
  std::string machine;  // A machine in a child graph or slot is NAME/MACHINE.
  std::string state;

  bool operator==(const ActiveState&) const = default;
};

struct CharacterState {
  uint64_t tick = 0;
  std::string graph;
  Placement placement;
  double rate = 1;
  std::vector<SetParameter> parameters;  // By name.
  std::vector<ActiveState> states;
};

struct ParameterInfo {
  std::string name;
  ParameterType type = ParameterType::kFloat;
  std::optional<double> min;  // These guide tools, and do not clamp.
  std::optional<double> max;
};

struct GraphInfo {
  std::string name;
  std::vector<ParameterInfo> parameters;  // By name.
  std::vector<std::string> variations;
};

struct WorldOptions {
  double tick_rate = 30;
  bool stepped = false;  // Ticks only when told to, instead of on its own clock.
};

struct WorldInfo {
  std::string name;
  WorldOptions options;
  uint64_t tick = 0;  // Ticks run so far.
  uint32_t characters = 0;
  uint32_t subscribers = 0;
  uint64_t late_ticks = 0;  // Those that ended after the next was due.
  double busy_seconds = 0;  // The time that all ticks took, building frames included.
};

}  // namespace posecast
