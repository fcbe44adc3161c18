// Reads GDScript's dictionaries into the structs of the C API.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/variant.h"
#include "posecast/c/client.h"
#include "posecast/c/player.h"

namespace posecast::godot {

// Reads the arguments of one call, and owns all that the structs point to. A key is the name of its struct's field.
// Each function throws std::invalid_argument, naming the key, if that is unknown or its value has the wrong type.
class Arguments {
 public:
  posecast_player_options PlayerOptions(const Variant& dictionary);
  posecast_prediction_options PredictionOptions(const Variant& dictionary);
  posecast_interest Interest(const Variant& dictionary);
  posecast_engine_skeleton EngineSkeleton(const Variant& dictionary);
  // Reads an array of commands, and addresses each to `character` and `tick`.
  std::span<const posecast_command> Commands(const Variant& array, uint64_t character = 0, uint64_t tick = 0);

  posecast_world_options WorldOptions(const Variant& dictionary);
  posecast_control_options ControlOptions(const Variant& dictionary);
  posecast_new_character NewCharacter(const Variant& dictionary);
  posecast_view_rule ViewRule(const Variant& dictionary);
  posecast_obstacle Obstacle(const Variant& dictionary);
  posecast_hit_query HitQuery(const Variant& dictionary);
  posecast_locate_query LocateQuery(const Variant& dictionary);

 private:
  class Fields;

  // Moves a value to where it will stay for as long as this object lives.
  template <typename Value>
  Value* Keep(Value value) {
    const auto kept = std::make_shared<Value>(std::move(value));
    kept_.push_back(kept);
    return kept.get();
  }

  std::vector<std::shared_ptr<void>> kept_;
};

// Reads an id or a tick.
inline uint64_t IdOf(const Variant& value) { return static_cast<uint64_t>(value.ToInt()); }

}  // namespace posecast::godot
