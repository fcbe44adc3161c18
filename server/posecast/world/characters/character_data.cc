#include "posecast/world/characters/character_data.h"

#include <utility>

#include "posecast/base/hash.h"
#include "posecast/graph/arcs/arcs.h"

namespace posecast {

void CharacterData::WriteRecipe(std::vector<Operation>& operations, graph::Workspace& workspace) const {
  const bool is_all_ragdoll = ragdoll && ragdoll->weight == 1;
  if (!is_all_ragdoll) instance.WriteRecipe(operations, workspace);
  if (!ragdoll) return;
  operations.insert(operations.end(), ragdoll->pose.begin(), ragdoll->pose.end());
  const double weight = ragdoll->weight;
  if (is_all_ragdoll) return;
  operations.push_back(
      {.kind = Operation::Kind::kMix, .value = static_cast<float>(weight * weight * (3 - 2 * weight))});
  graph::CorrectMix(ragdoll->arcs, {}, operations);
}

void CharacterData::TrackRagdollArcs(double seconds) {
  if (!ragdoll) return;
  std::vector<graph::Arc> arcs = std::exchange(ragdoll->arcs, {});
  std::vector<Operation> operations;
  WriteRecipe(operations);
  const graph::MarkedMix mix{operations.size() - 1, {}};
  graph::TrackArcs({operations, instance.libraries()}, rig().skeleton(), {&mix, 1}, seconds, arcs);
  ragdoll->arcs = std::move(arcs);
}

uint64_t CharacterData::Hash(graph::HashScheme scheme) const {
  Digest digest = DigestOf(instance, traits, scheme);
  if (scheme < graph::HashScheme::kWithWeapons) return digest.value();

  for (const Weapon& weapon : weapons) {
    const auto& [name, window, from_socket, to_socket, radius, prop, lag_seconds, filter] = *weapon.wield;
    digest.AddText(name).AddText(window).AddText(from_socket).AddText(to_socket).Add(radius).Add(prop).Add(lag_seconds);
    digest.AddBytes(std::as_bytes(std::span(filter.ignore))).Add(filter.groups);
    for (const std::string& group : filter.hitbox_groups) digest.AddText(group);
    if (filter.blocked_by_obstacles) digest.Add(true);
    for (const std::string& skipped : filter.skip_windows) digest.AddText(skipped);
    digest.AddBytes(std::as_bytes(std::span(weapon.struck)));
  }
  return digest.value();
}

}  // namespace posecast
