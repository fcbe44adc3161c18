#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/world/chunks.h"
#include "posecast/world/world.h"

namespace posecast {

// Whether they may change while a character's revision does not.
inline bool HasFleetingFacts(const Rig& rig, const WorldOptions& options) {
  return rig.skeleton().size() == 0 || !options.exposed_parameters.empty() || !options.exposed_curves.empty();
}

// Tells `sink` all that subscribers know of a character besides its place and its pose. The names that it is given, but
// for those of body groups, stay where they are for as long as the world and the options do.
template <typename Sink>
void VisitFacts(const World& world, size_t place, const WorldOptions& options, Sink& sink) {
  const graph::Instance& character = world.instance_at(place);
  graph::Workspace& workspace = ThreadWorkspace();
  character.VisitStates(workspace, [&](const std::string* slot, const std::string& machine, const std::string& state) {
    sink.State(slot, machine, state);
  });
  if (character.program().rig->skeleton().size() == 0) {
    if (const auto [clip, time] = character.Shown(workspace); clip != nullptr) sink.Clip(clip->name, time);
  }
  const SavedCharacter& whole = world.character_at(place);
  if (whole.traits.game_id != 0) sink.GameId(whole.traits.game_id);
  if (whole.follow) sink.Follows(*whole.follow);
  for (const auto& [name, value] : whole.appearance.body_groups) sink.BodyGroup(name, value);

  for (const std::string& name : options.exposed_parameters) {
    if (const graph::Parameter* parameter = character.program().FindParameter(name)) {
      sink.Parameter(name, character.Get(*parameter, [&](uint64_t id) { return world.NameOfId(id); }));
    }
  }
  for (const std::string& name : options.exposed_curves) {
    std::optional<double> sum;
    character.VisitCurves(workspace, [&](const FloatCurve& curve, double value) {
      if (curve.name == name) sum = sum.value_or(0) + value;
    });
    if (sum) sink.Curve(name, static_cast<float>(*sum));
  }
}

}  // namespace posecast
