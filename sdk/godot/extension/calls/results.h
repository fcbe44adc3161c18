// Turns the structs that the C API returns into GDScript's values. A struct becomes a dictionary with its fields'
// names.
#pragma once

#include "engine/variant.h"
#include "posecast/c/scene.h"

namespace posecast::godot {

Variant ResultOf(uint64_t id);
Variant ResultOf(const char* text);
Variant ResultOf(const posecast_bytes& bytes);
Variant ResultOf(const posecast_placement& placement);
Variant ResultOf(const posecast_moment& moment);
Variant ResultOf(const posecast_event& event);

Variant ResultOf(const posecast_character& character);
Variant ResultOf(const posecast_facts& facts);
Variant ResultOf(const posecast_window& window);
Variant ResultOf(const posecast_statistics& statistics);
Variant ResultOf(const posecast_prediction_status& status);

// The result has all of the report but its movements, of which there is one for every character.
Variant ResultOf(const posecast_report& report);
Variant ResultOf(const posecast_movement& movement);
Variant ResultOf(const posecast_hit& hit);
Variant ResultOf(const posecast_hit_explanation& explanation);
Variant ResultOf(const posecast_failure& failure);
Variant ResultOf(const posecast_state_change& change);
Variant ResultOf(const posecast_state& state);
Variant ResultOf(const posecast_open_window& window);
Variant ResultOf(const posecast_graph& graph);

// Returns a dictionary of values by name, for a list of posecast_parameter.
Variant ValuesOf(const posecast_list& parameters);
// Does the same for a list of posecast_named_number.
Variant NumbersOf(const posecast_list& numbers);

template <typename Item>
const Item& ItemOf(const posecast_list& list, size_t index) {
  return *POSECAST_ITEM(Item, list, index);
}

template <typename Item>
Variant ArrayOf(const posecast_list& list) {
  Variant array = Variant::Array();
  for (size_t i = 0; i < list.count; ++i) array.Append(ResultOf(ItemOf<Item>(list, i)));
  return array;
}

}  // namespace posecast::godot
