#include "viewer/mesh_cache.h"

#include <algorithm>
#include <iostream>

namespace viewer {

const Model* MeshCache::Find(const posecast::Character& character) {
  const auto [found, is_new] = entries_.try_emplace(character.rig().id);
  Entry& entry = found->second;
  if (is_new || (!entry.model && !entry.download.valid() && stream_.statistics().is_connected))
    entry.download = std::async(std::launch::async, [this, rig = character.rig()] { return stream_.FetchMesh(rig); });
  if (entry.download.valid() && entry.download.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    absl::StatusOr<posecast::Mesh> mesh = entry.download.get();
    if (absl::IsUnavailable(mesh.status())) return nullptr;  // A later call starts the download again.
    if (!mesh.ok()) std::cerr << "warning: no mesh: " << mesh.status().message() << '\n';
    entry.mesh = std::move(mesh).value_or(posecast::Mesh());
    entry.model.emplace(entry.mesh);
  }
  return entry.model ? &*entry.model : nullptr;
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
    for (const posecast::Vertex& vertex : part.vertices)
      include(character.skinning_matrices()[vertex.bindings.x] * glm::vec4(vertex.position, 1));
  }
  const float size = std::max({most.x - least.x, most.y - least.y, most.z - least.z});
  return size > 0.001f ? size : 1.8f;
}

}  // namespace viewer
