// Collects a character's *facts*: everything that subscribers are sent about it, apart from its placement and its pose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/instance/queries.h"
#include "posecast/world/chunks.h"
#include "posecast/world/world_view.h"

namespace posecast {

// Returns whether the facts of a character with `rig` must be read on every tick, because they can change without its
// revision (its change counter) increasing. That is so for a rig without joints, and if parameters or curves are
// exposed.
inline bool HasVolatileFacts(const Rig& rig, const WorldOptions& options) {
  return rig.skeleton().size() == 0 || !options.exposed_parameters.empty() || !options.exposed_curves.empty();
}

// Reports each fact of the character at `index` in World::characters(), by calling the matching method of `sink`:
// State, Clip, GameId, Follows, BodyGroup, Parameter or Curve. The name strings, except those of body groups, keep
// their addresses for as long as `world` and `options` live.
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
