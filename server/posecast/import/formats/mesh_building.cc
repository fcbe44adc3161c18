#include "posecast/import/formats/mesh_building.h"

#include <algorithm>
#include <vector>

#include "posecast/base/assert.h"

namespace posecast {

bool IsImageFile(std::string_view bytes) {
  return bytes.starts_with("\x89PNG") || bytes.starts_with("\xff\xd8\xff") ||
         (bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP");
}

uint32_t FindOrAddTexture(const std::string& file, Mesh& mesh) {
  const size_t index = std::ranges::find(mesh.textures, file) - mesh.textures.begin();
  if (index == mesh.textures.size()) mesh.textures.push_back(file);
  return static_cast<uint32_t>(index);
}

void AddInfluence(uint32_t binding, float weight, Vertex& vertex) {
  int lightest = 0;
  for (int i = 1; i < 4; ++i) lightest = vertex.weights[i] < vertex.weights[lightest] ? i : lightest;
  if (!(weight > vertex.weights[lightest])) return;
  vertex.weights[lightest] = weight;
  vertex.bindings[lightest] = binding;
}

void FinishVertices(MeshPart& part) {
  POSECAST_ASSERT(part.indices.size() % 3 == 0);
  std::vector<glm::vec3> faces(part.vertices.size(), glm::vec3(0.0f));
  for (size_t at = 0; at < part.indices.size(); at += 3) {
    const auto corner = [&](size_t i) { return part.vertices[part.indices[at + i]].position; };
    const glm::vec3 face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    for (size_t i = 0; i < 3; ++i) faces[part.indices[at + i]] += face;
  }
  for (size_t i = 0; i < faces.size(); ++i) {
    Vertex& vertex = part.vertices[i];
    const glm::vec3 normal = glm::length(vertex.normal) > 0 ? vertex.normal : faces[i];
    vertex.normal = glm::length(normal) > 0 ? glm::normalize(normal) : glm::vec3(0, 1, 0);
    const float sum = glm::dot(vertex.weights, glm::vec4(1.0f));
    vertex.weights = sum > 0 ? vertex.weights / sum : glm::vec4(1, 0, 0, 0);
  }
}

}  // namespace posecast
