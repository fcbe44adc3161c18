#include "posecast/world/character.h"

#include <cmath>
#include <utility>

#include "posecast/base/hash.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/arcs/angles.h"

namespace posecast {

void SavedCharacter::WriteRecipe(std::vector<Operation>& operations, graph::Workspace& workspace) const {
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

void SavedCharacter::TrackRagdollArcs(double seconds) {
  if (!ragdoll) return;
  std::vector<graph::Arc> arcs = std::exchange(ragdoll->arcs, {});
  std::vector<Operation> operations;
  WriteRecipe(operations);
  const graph::MarkedMix mix{operations.size() - 1, {}};
  graph::TrackArcs({operations, instance.libraries()}, rig().skeleton(), {&mix, 1}, seconds, arcs);
  ragdoll->arcs = std::move(arcs);
}

uint64_t SavedCharacter::Hash(graph::HashScheme scheme) const {
  Digest digest;
  digest.Add(instance.program().id);
  if (scheme == graph::kHashScheme) {
    digest.AddBytes(instance.block());
  } else {
    digest.AddBytes(instance.BlockAsOf(scheme));
  }
  digest.Add(traits);
  if (scheme < graph::HashScheme::kWithWeapons) return digest.value();

  if (!instance.arcs().empty()) digest.AddBytes(std::as_bytes(instance.arcs()));
  for (const Weapon& weapon : weapons) {
    const auto& [name, window, from_socket, to_socket, radius, prop, lag_seconds, filter] = *weapon.wield;
    digest.AddText(name).AddText(window).AddText(from_socket).AddText(to_socket).Add(radius).Add(prop).Add(lag_seconds);
    digest.AddBytes(std::as_bytes(std::span(filter.ignore))).Add(filter.groups);
    for (const std::string& group : filter.hitbox_groups) digest.AddText(group);
    digest.AddBytes(std::as_bytes(std::span(weapon.struck)));
  }
  return digest.value();
}

absl::Status CheckSocket(const Rig& rig, const std::string& name) {
  if (rig.FindSocket(name) != nullptr) return absl::OkStatus();
  return absl::NotFoundError(NoSuch("socket", name, rig.info.sockets, &Socket::name));
}

std::vector<Operation> RecipeFor(const Skeleton& skeleton, std::span<const Transform> pose) {
  using enum Operation::Kind;
  std::vector<Operation> operations = {{kRest}};
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const auto change = [&](Operation::Kind kind, uint16_t mode, std::initializer_list<double> arguments) {
      for (const double argument : arguments) operations.push_back({kArgument, 0, mode, static_cast<float>(argument)});
      operations.push_back({kind, 0, static_cast<uint16_t>(joint), 1});
    };
    const Transform& rest = skeleton[joint].rest;
    const auto& [translation, rotation, scale] = pose[joint];
    if (translation != rest.translation)
      change(kTranslate, Operation::kReplace, {translation.x, translation.y, translation.z});
    if (scale != rest.scale)
      rest.scale.x != 0 ? change(kScale, 0, {scale.x / rest.scale.x}) : change(kScale, Operation::kReplace, {scale.x});
    if (rotation == rest.rotation) continue;
    const glm::dvec3 angles = graph::AnglesOf(glm::dquat(rotation));
    change(kRotate, Operation::kReplace, {angles.x, angles.y, angles.z});
  }
  return operations;
}

}  // namespace posecast
