#include "viewer/mesh_cache.h"

#include <algorithm>
#include <iostream>
#include <utility>

namespace viewer {

const Model* MeshCache::Find(const posecast::Character& character) {
  Entry& entry = entries_[character.rig().id];
  if (entry.model) return &*entry.model;

  absl::StatusOr<std::optional<posecast::Mesh>> fetched = player_.FetchMesh(character.rig());
  if (!fetched.ok()) {
    std::cerr << "warning: no mesh: " << fetched.status().message() << '\n';
  } else if (std::optional<posecast::Mesh>& mesh = *fetched) {
    entry.mesh = *std::move(mesh);
  } else {
    return nullptr;
  }
  return &entry.model.emplace(entry.mesh);
}

float MeshCache::SizeOf(const posecast::Character& character) const {
  glm::vec3 least(1e30f);
  glm::vec3 most(-1e30f);
  const auto include = [&](const glm::vec3& point) {
    least = glm::min(least, point);
    most = glm::max(most, point);
  };
  for (const glm::mat4& joint : character.joint_matrices()) include(joint[3]);
  for (const posecast::MeshPart& part : entries_.at(character.rig().id).mesh.parts) {
    if (!character.ShowsPart(part.name)) continue;
    for (const posecast::Vertex& vertex : part.vertices)
      include(character.skinning_matrices()[vertex.bindings.x] * glm::vec4(vertex.position, 1));
  }
  const float size = std::max({most.x - least.x, most.y - least.y, most.z - least.z});
  return size > 0.001f ? size : 1.8f;
}

}  // namespace viewer
