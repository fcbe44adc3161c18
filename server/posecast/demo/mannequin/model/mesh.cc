#include "posecast/demo/mannequin/model/mesh.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <utility>

namespace posecast::mannequin {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;

// Returns the point on a section's outline at `angle` radians from +Z.
glm::vec3 PointOn(const Section& section, float angle, float squareness) {
  const float x = std::sin(angle);
  const float z = std::cos(angle);
  const float radius = std::pow(std::pow(std::abs(x), squareness) + std::pow(std::abs(z), squareness), -1 / squareness);
  return {section.half_width * radius * x, section.y, section.z + section.half_depth * radius * z};
}

// Adds the triangle of vertices `a`, `b` and `c`, and accumulates its area-weighted normal into theirs. The winding is
// reversed for a mirrored part.
void AddTriangle(Mesh& mesh, const Part& part, int a, int b, int c) {
  if (part.side == kRight) std::swap(b, c);
  const glm::vec3 origin = mesh.vertices[a].position;
  const glm::vec3 normal = glm::cross(mesh.vertices[b].position - origin, mesh.vertices[c].position - origin);
  for (const int corner : {a, b, c}) {
    mesh.vertices[corner].normal += normal;
    mesh.triangles[part.material].push_back(corner);
  }
}

}  // namespace

void AddLoft(Mesh& mesh, const Part& part, const std::vector<Section>& sections) {
  const Joint joint = OnSide(part.side, part.joint);
  const Transform bind = InModelSpace(RestPose(), joint);
  const glm::vec3 mirror(Outward(part.side), 1, 1);
  const auto add_vertex = [&](const Section& section, const glm::vec3& point) {
    // glTF requires the index of a joint that has no weight to be 0, which is the root's.
    mesh.vertices.push_back({
        .position = bind * (mirror * (part.transform * point)),
        .joints = {section.next_joint_weight < 1 ? joint : kRoot,
                   section.next_joint_weight > 0 ? static_cast<Joint>(joint + 1) : kRoot},
        .weights = {1 - section.next_joint_weight, section.next_joint_weight},
    });
    return static_cast<int>(mesh.vertices.size()) - 1;
  };

  const int top = add_vertex(sections.front(), {0, sections.front().y, sections.front().z});
  for (const Section& section : sections) {
    for (int i = 0; i < part.sides; ++i) {
      add_vertex(section, PointOn(section, 2 * kHalfTurn * i / part.sides, part.squareness));
    }
  }
  const int bottom = add_vertex(sections.back(), {0, sections.back().y, sections.back().z});

  const int last_ring = static_cast<int>(sections.size()) - 1;
  const auto at = [&](int ring, int i) { return top + 1 + ring * part.sides + i % part.sides; };
  for (int i = 0; i < part.sides; ++i) {
    AddTriangle(mesh, part, top, at(0, i), at(0, i + 1));
    for (int ring = 0; ring < last_ring; ++ring) {
      AddTriangle(mesh, part, at(ring, i), at(ring + 1, i), at(ring + 1, i + 1));
      AddTriangle(mesh, part, at(ring, i), at(ring + 1, i + 1), at(ring, i + 1));
    }
    AddTriangle(mesh, part, bottom, at(last_ring, i + 1), at(last_ring, i));
  }
  for (Vertex& vertex : std::span(mesh.vertices).subspan(top)) vertex.normal = glm::normalize(vertex.normal);
}

void AddBall(Mesh& mesh, const Part& part, float radius) {
  const int rings = part.sides / 2;
  std::vector<Section> sections;
  for (int i = 0; i < rings; ++i) {
    const float angle = kHalfTurn * (i + 0.5f) / rings;
    sections.push_back({radius * std::cos(angle), radius * std::sin(angle), radius * std::sin(angle)});
  }
  AddLoft(mesh, part, sections);
}

float LowestPoint(const Mesh& mesh, const Pose& pose) {
  const Pose rest = RestPose();
  std::array<Transform, kJointCount> skinning;
  for (int i = 0; i < kJointCount; ++i) {
    const auto joint = static_cast<Joint>(i);
    skinning[i] = InModelSpace(pose, joint) * Inverse(InModelSpace(rest, joint));
  }
  float lowest = std::numeric_limits<float>::max();
  for (const Vertex& vertex : mesh.vertices) {
    lowest = std::min(lowest, vertex.weights[0] * (skinning[vertex.joints[0]] * vertex.position).y +
                                  vertex.weights[1] * (skinning[vertex.joints[1]] * vertex.position).y);
  }
  return lowest;
}

}  // namespace posecast::mannequin
