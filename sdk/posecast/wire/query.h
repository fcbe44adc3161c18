// What game code can read of worlds, graphs, clips and characters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "posecast/wire/command.h"

namespace posecast {

// A world's settings and main figures.
struct WorldInfo {
  std::string name;
  double tick_rate = 0;
  bool stepped = false;
  uint64_t tick = 0;  // The number of ticks that the world has run.
  uint32_t characters = 0;
  uint32_t subscribers = 0;
  uint64_t late_ticks = 0;  // The number of ticks that ended after the next was due.
  double busy_seconds = 0;  // The time that all ticks took, including the building of frames.
};

// A parameter that a graph declares.
struct ParameterInfo {
  std::string name;
  ParameterType type = ParameterType::kFloat;
  std::optional<double> min;  // The range guides tools. Values are not clamped to it.
  std::optional<double> max;
};

// The names that a graph offers to game code.
struct GraphInfo {
  std::string name;
  std::vector<ParameterInfo> parameters;  // They are sorted by name.
  std::vector<std::string> variations;
  std::vector<std::string> slots;
  std::vector<std::string> layers;
};

// An event as a rig file places it on a clip.
struct AuthoredEvent {
  std::string name;
  EventKind kind = EventKind::kCue;
  double time = 0;
  std::optional<double> end;  // The end of a window. An end that is before `time` lies in the next loop.
  std::string payload;        // The event's data as a JSON object, or empty if it has none.
};

// A clip of a rig, with the events and curves that the rig file gives it.
struct ClipInfo {
  std::string name;
  double duration = 0;
  std::vector<AuthoredEvent> events;  // They are sorted by time. Disabled tracks are left out.
  std::vector<std::string> curves;
};

// A clip's name, and a time in it in seconds.
struct ClipTime {
  std::string clip;
  double time = 0;

  bool operator==(const ClipTime&) const = default;
};

// A fade from one state to another that has not yet finished.
struct RunningTransition {
  std::string from;
  std::string to;
  double progress = 0;  // The share of the fade's time that has passed, from 0 to 1.
};

// The active state of one machine, and how far it has played.
struct MachineState {
  std::string machine;
  std::string state;
  double seconds = 0;          // The time since the state was entered.
  double progress = 0;         // How far the state has played. It goes past 1 in a loop.
  double normalized_time = 0;  // The same, but it goes from 0 to 1 in every loop.
  std::optional<RunningTransition> transition;
};

// A window that has begun and not yet ended.
struct OpenWindow {
  std::string name;
  EventKind kind = EventKind::kCue;
  // How far the window has played, from 0 to 1 in the direction of play. A window that comes from a state's or a node's
  // `tags` has no known end, and stays at 0.
  float progress = 0;
  float weight = 1;
  std::string source;  // The clip or state that the window came from, as in an Event.
};

// A character as of a tick.
struct CharacterState {
  uint64_t tick = 0;
  std::string graph;  // The name of the character's graph, or of its rig if it has no graph.
  Placement placement;
  double rate = 1;
  std::vector<SetParameter> parameters;  // They are sorted by name.
  std::vector<MachineState> machines;
  std::vector<OpenWindow> windows;       // These include ID windows, which game code gets no events for.
  std::map<std::string, double> curves;  // The sum of each curve over the playing clips, by their weights.
  std::optional<ClipTime> clip;          // The last running clip that is dominant; see docs/events.md.
  std::vector<std::string> blackboards;  // The blackboards that the character is bound to.
  uint64_t game_id = 0;
  CharacterId parent = 0;                // The character that this one follows, or 0.
  bool is_limp = false;                  // True while the character is a ragdoll.
  bool is_asleep = false;                // True while it is a ragdoll that has come to rest.
  double scale = 1;                      // The character's size, where 1 is that of its rig.
  std::string rig;                       // The name of the character's rig.
  std::map<std::string, double> morphs;  // The weight of each morph target that is not at 0.
  bool is_face_up = false;               // Whether its ragdoll lies on its back, or did when it was last limp.
};

// Says what a character's pose is made of, and why its state machines have not taken their transitions.
struct Explanation {
  // A state, layer or clip that contributes to the pose.
  struct Weight {
    std::string kind;  // One of "state", "layer" and "clip".
    std::string name;
    double weight = 0;           // The product of the blend weights, fades and layer weights above it.
    std::optional<double> time;  // A clip's playhead, or the seconds since a state was entered.
  };

  // One requirement of a transition: an operand of && in its condition, or its exit time.
  struct Clause {
    std::string text;
    bool holds = false;
    std::vector<SetParameter> reads;  // The parameters that it reads, directly or through the graph's values.
  };

  // A transition out of an active state. It is taken once all its clauses hold.
  struct WayOut {
    std::string machine;
    std::string from;
    std::string to;
    std::vector<Clause> clauses;
    uint32_t index = 0;  // The transition's index in the machine's `transitions`.
  };

  // A running node of the graph.
  struct Node {
    std::string scope;    // A path with "NAME/" for each enclosing child graph, group and slot.
    std::string pointer;  // Where the node is in its file, as a JSON pointer.
    double weight = 0;
    std::optional<double> time;  // A clip's playhead.
  };

  std::vector<Weight> weights;
  std::vector<WayOut> transitions;  // They are in the order that they are considered.
  std::vector<Node> nodes;
};

}  // namespace posecast
