// What game code can read of worlds, graphs, clips and characters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posecast/wire/command.h"

namespace posecast {

struct WorldInfo {
  std::string name;
  double tick_rate = 0;
  bool stepped = false;
  uint64_t tick = 0;  // Ticks run so far.
  uint32_t characters = 0;
  uint32_t subscribers = 0;
  uint64_t late_ticks = 0;  // Those that ended after the next was due.
  double busy_seconds = 0;  // The time that all ticks took, building frames included.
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
  std::vector<std::string> slots;
  std::vector<std::string> layers;
};

struct AuthoredEvent {
  std::string name;
  EventKind kind = EventKind::kCue;
  double time = 0;
  std::optional<double> end;  // A window's. One before `time` lies in the next loop.
  std::string payload;        // A JSON object, or empty.
};

struct ClipInfo {
  std::string name;
  double duration = 0;
  std::vector<AuthoredEvent> events;  // By time, without those of disabled tracks.
  std::vector<std::string> curves;
};

struct ClipTime {
  std::string clip;
  double time = 0;

  bool operator==(const ClipTime&) const = default;
};

struct ActiveState {
  std::string machine;  // A machine in a child graph, group or slot is NAME/MACHINE.
  std::string state;

  bool operator==(const ActiveState&) const = default;
};

struct RunningTransition {
  std::string from;
  std::string to;
  double progress = 0;  // From 0 to 1, in time.
};

struct MachineState {
  std::string machine;
  std::string state;
  double seconds = 0;          // Since the state was entered.
  double progress = 0;         // Goes past 1 in a loop.
  double normalized_time = 0;  // From 0 to 1 in every loop.
  std::optional<RunningTransition> transition;
};

struct OpenWindow {
  std::string name;
  EventKind kind = EventKind::kCue;
  float progress = 0;  // From 0 to 1, in the direction of play. A tag has no end to measure to, and stays at 0.
  float weight = 1;
  std::string source;  // As an Event's.
};

struct CharacterState {
  uint64_t tick = 0;
  std::string graph;  // Or the name of its rig, if it has no graph.
  Placement placement;
  double rate = 1;
  std::vector<SetParameter> parameters;  // By name.
  std::vector<MachineState> machines;
  std::vector<OpenWindow> windows;       // Those that have begun and not ended, and ID windows by the same rule.
  std::map<std::string, double> curves;  // The sum of each over the playing clips, by their weights.
  std::optional<ClipTime> clip;          // The last one that every node above it favours.
  std::vector<std::string> blackboards;
  uint64_t game_id = 0;
  CharacterId parent = 0;  // That it follows.
  bool is_limp = false;
  bool is_asleep = false;  // A ragdoll that has come to rest.
};

// Why a character is as it is.
struct Explanation {
  struct Weight {
    std::string kind;  // "state", "layer" or "clip".
    std::string name;
    double weight = 0;           // The product of the blend weights, fades and layer weights above it.
    std::optional<double> time;  // A clip's playhead, or the seconds since a state was entered.
  };

  // One of the parts of a condition that && joins, or an exit time.
  struct Clause {
    std::string text;
    bool holds = false;
    std::vector<SetParameter> reads;  // Directly or through values.
  };

  struct WayOut {
    std::string machine;
    std::string from;
    std::string to;
    std::vector<Clause> clauses;
    uint32_t index = 0;  // In the machine's `transitions`.
  };

  struct Node {
    std::string scope;    // Empty, or NAME/ for each child graph, group and slot that it is in.
    std::string pointer;  // Where it is in its file, as a JSON pointer.
    double weight = 0;
    std::optional<double> time;  // A clip's playhead.
  };

  std::vector<Weight> weights;      // All that has any.
  std::vector<WayOut> transitions;  // Out of each active state, in the order that they are considered.
  std::vector<Node> nodes;          // All that are running.
};

}  // namespace posecast
