// Reads the state machines in DemiEngine's JSON files.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "posecast/json/json.h"

namespace posecast::authoring {

// One state machine, as DemiEngine's file has it. The maps are in the order that the engine goes through them.
struct DemiMachine {
  // An event of a state, at a time in seconds.
  struct Marker {
    double time = 0;
    std::string name;
  };

  // One state of the machine, which plays a model's clip or a sprite's.
  struct State {
    Source source;
    std::string clip;
    bool is_sprite = false;
    double duration = 0;  // The state's length in seconds, or 0 if the file gives none.
    double speed = 1;
    bool loops = true;
    std::vector<Marker> markers;
    std::vector<glm::dvec3> root_track;  // The root's positions, evenly spaced over the state's time.
  };

  // A transition that is taken when `condition` holds for `parameter`.
  struct Transition {
    Source source;
    std::string from;  // The source state, or empty for any state.
    std::string to;
    std::string condition;  // "trigger", "true", "false", "greater", "less", "finished", "always" or empty.
    std::string parameter;
    double threshold = 0;  // What "greater" and "less" compare the parameter with.
    double fade = 0;       // The fade's length, in seconds.
  };

  // A point of a blend space, which plays the clip of `state`.
  struct Point {
    double x = 0;
    double y = 0;
    std::string state;
  };

  // A blend space, which the state of the same name plays instead of a clip.
  struct Space {
    Source source;
    std::string x;  // The parameter of the first axis.
    std::string y;  // The parameter of the second axis, or empty if there is only one.
    std::vector<Point> points;
  };

  // A state that plays on top of the machine.
  struct Layer {
    Source source;
    std::string state;
    double weight = 1;
    bool is_additive = false;
    std::vector<std::string> mask;  // The bones that the layer affects, or empty for all.
  };

  // The initial value of a parameter.
  struct Default {
    double value = 0;
    bool is_bool = false;
  };

  Source source;
  std::string name;  // The name of the machine's entity, if it has one.
  std::string initial;
  double speed = 1;
  std::optional<bool> applies_root_motion;
  std::map<std::string, State> states;
  std::map<std::string, Transition> transitions;
  std::map<std::string, Space> spaces;
  std::map<std::string, Layer> layers;
  std::map<std::string, Default> defaults;
};

// Returns the state machines in `file`, which may be a single machine, or a scene or prefab whose entities have
// machines. Every state that a returned machine names exists: a part that names a missing state is left out with a
// warning, and so is any unknown member.
std::vector<DemiMachine> ReadDemiMachines(const Json& file, Diagnostics& diagnostics);

}  // namespace posecast::authoring
