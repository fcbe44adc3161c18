#include "posecast/import/formats/fbx/skin.h"

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/mesh_building.h"
#include "posecast/import/text.h"

namespace posecast::fbx {
namespace {

// Adds the influence of one cluster, which is one bone's weights, to `points`, and appends the bone's binding.
absl::Status AddCluster(const Hierarchy& hierarchy, const Object& cluster, const glm::mat4& geometric,
                        std::vector<Vertex>& points, std::vector<Binding>& bindings) {
  const Object* bone = cluster.Child("Model");
  POSECAST_ASSIGN(const std::vector<int64_t> indices, (*cluster.record)["Indexes"].Integers());
  if (bone == nullptr || indices.empty()) return absl::OkStatus();
  POSECAST_ASSIGN(const std::vector<double> weights, (*cluster.record)["Weights"].Numbers());
  // "Transform" maps from the space of the mesh's node to the bone's, as they were when the skin was bound.
  POSECAST_ASSIGN(const std::vector<double> to_bone, (*cluster.record)["Transform"].Numbers());
  if (weights.size() != indices.size() || to_bone.size() != 16)
    return Invalid("the skin of {} has no bind matrix, or not one weight for each point", Quoted(bone->name));

  for (size_t i = 0; i < indices.size(); ++i) {
    // Maya keeps the weights of points that have since been deleted.
    if (indices[i] >= 0 && indices[i] < std::ssize(points))
      AddInfluence(static_cast<uint32_t>(bindings.size()), static_cast<float>(weights[i]), points[indices[i]]);
  }
  bindings.push_back({hierarchy.BindingOf(*bone).joint, glm::mat4(glm::make_mat4(to_bone.data())) * geometric});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Vertex>> ReadSkinnedPoints(const Hierarchy& hierarchy, const Object& node,
                                                      const Object& geometry, std::vector<Binding>& bindings) {
  POSECAST_ASSIGN(const std::vector<double> positions, (*geometry.record)["Vertices"].Numbers());
  if (positions.size() / 3 > kMaxVertices) return Invalid("its meshes are over the limit of {} vertices", kMaxVertices);
  std::vector<Vertex> points(positions.size() / 3, {.bindings = glm::uvec4(bindings.size())});
  for (size_t i = 0; i < points.size(); ++i) points[i].position = glm::make_vec3(&positions[3 * i]);

  const glm::mat4 geometric = GeometricTransform(node);
  bindings.push_back(hierarchy.BindingOf(node));
  bindings.back().inverse_bind *= geometric;
  for (const Object* deformer : geometry.Children("Deformer")) {
    if (deformer->type != "Skin") continue;
    for (const Object* cluster : deformer->Children("Deformer"))
      POSECAST_TRY(AddCluster(hierarchy, *cluster, geometric, points, bindings));
    break;
  }
  return points;
}

std::vector<Binding> ReadBindPose(const Scene& scene, const Hierarchy& hierarchy) {
  std::vector<Binding> bindings;
  for (const Object* cluster : scene.All("Deformer")) {
    const Object* bone = cluster->Child("Model");
    const std::vector<double> to_bone = (*cluster->record)["Transform"].Numbers().value_or(std::vector<double>());
    if (bone != nullptr && to_bone.size() == 16)
      bindings.push_back({hierarchy.BindingOf(*bone).joint, glm::make_mat4(to_bone.data())});
  }
  return bindings;
}

}  // namespace posecast::fbx
