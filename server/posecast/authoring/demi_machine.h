// A state machine of DemiEngine, as its files have it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "posecast/json/json.h"

namespace posecast::authoring {

// Its maps are in the order that the engine goes through them.
struct DemiMachine {
  struct Marker {
    double time = 0;
    std::string name;
  };

  struct State {
    Source source;
    std::string clip;
    bool is_sprite = false;
    double duration = 0;  // 0 if it has none.
    double speed = 1;
    bool loops = true;
    std::vector<Marker> markers;
    std::vector<glm::dvec3> root_track;  // Evenly spaced.
  };

  struct Transition {
    Source source;
    std::string from;  // Empty for any.
    std::string to;
    std::string condition;
    std::string parameter;
    double threshold = 0;
    double fade = 0;
  };

  struct Point {
    double x = 0;
    double y = 0;
    std::string state;
  };

  struct Space {
    Source source;
    std::string x;
    std::string y;  // Empty if it has one dimension.
    std::vector<Point> points;
  };

  struct Layer {
    Source source;
    std::string state;
    double weight = 1;
    bool is_additive = false;
    std::vector<std::string> mask;
  };

  struct Default {
    double value = 0;
    bool is_bool = false;
  };

  Source source;
  std::string name;  // Of its entity, if it has one.
  std::string initial;
  double speed = 1;
  std::optional<bool> applies_root_motion;
  std::map<std::string, State> states;
  std::map<std::string, Transition> transitions;
  std::map<std::string, Space> spaces;
  std::map<std::string, Layer> layers;
  std::map<std::string, Default> defaults;
};

// The file's own, or those of the entities of a scene or a prefab. Every state that they name is there: what names
// another is left out with a warning, as is what it does not know.
std::vector<DemiMachine> ReadDemiMachines(const Json& file, Diagnostics& diagnostics);

}  // namespace posecast::authoring
