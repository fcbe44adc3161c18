// Collects a character's *facts*: all that subscribers are told of it besides its placement and its pose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/instance/queries.h"
#include "posecast/world/chunks.h"
#include "posecast/world/world_view.h"

namespace posecast {

// Returns whether a character's facts may change while its revision does not, so that they must be read on every tick.
inline bool HasVolatileFacts(const Rig& rig, const WorldOptions& options) {
  return rig.skeleton().size() == 0 || !options.exposed_parameters.empty() || !options.exposed_curves.empty();
}

// Passes each fact of the character at that index of World::characters() to a function of `sink`. Except for those of
// body groups, the names that it passes stay at the same address for as long as the world and the options live.
template <typename Sink>
void VisitFacts(const WorldView& world, size_t index, const WorldOptions& options, Sink& sink) {
  const graph::Instance& character = world.instance_at(index);
  graph::Workspace& workspace = ThreadWorkspace();
  graph::VisitStates(character, workspace,
                     [&](const std::string* slot, const std::string& machine, const std::string& state) {
                       sink.State(slot, machine, state);
                     });
  if (character.program().rig->skeleton().size() == 0) {
    if (const auto [clip, time] = graph::DominantPlayhead(character, workspace); clip != nullptr)
      sink.Clip(clip->name, time);
  }
  const CharacterData& whole = world.character_at(index);
  if (whole.traits.game_id != 0) sink.GameId(whole.traits.game_id);
  if (whole.follow) sink.Follows(*whole.follow);
  for (const auto& [name, value] : whole.appearance.body_groups) sink.BodyGroup(name, value);

  for (const std::string& name : options.exposed_parameters) {
    if (const graph::Parameter* parameter = character.program().FindParameter(name)) {
      sink.Parameter(name, graph::GetParameter(character, *parameter, [&](uint64_t id) { return world.NameOfId(id); }));
    }
  }
  for (const std::string& name : options.exposed_curves) {
    std::optional<double> sum;
    graph::VisitCurves(character, workspace, [&](const FloatCurve& curve, double value) {
      if (curve.name == name) sum = sum.value_or(0) + value;
    });
    if (sum) sink.Curve(name, static_cast<float>(*sum));
  }
}

}  // namespace posecast
