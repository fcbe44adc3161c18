// What a client needs of a rig to pose it and draw it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// A fixed offset in a joint's space.
struct Socket {
  std::string name;
  int joint = 0;
  Transform offset;

  bool operator==(const Socket&) const = default;
};

// A box with rounded edges, in a joint's space. Without half extents it is a sphere, and with only that along y, a
// capsule.
struct Hitbox {
  std::string name;
  int joint = 0;
  Transform offset;
  glm::vec3 half_extents{0.0f};
  float radius = 0;
  std::string group;
};

// A skinning matrix is the joint's model-space matrix times `inverse_bind`.
struct Binding {
  int joint = kNoJoint;  // kNoJoint for a part of the mesh that follows none.
  glm::mat4 inverse_bind{1.0f};

  bool operator==(const Binding&) const = default;
};

struct RigInfo {
  uint64_t id = 0;  // A hash of this and the mesh: the same rig has the same id on every server.
  Skeleton skeleton;
  std::vector<Socket> sockets;  // By name.
  std::vector<Binding> bindings;
  std::vector<Hitbox> hitboxes;  // By name.
};

struct Vertex {
  glm::vec3 position{0.0f};
  glm::vec3 normal{0.0f};
  glm::uvec4 bindings{0};   // Indices of RigInfo::bindings, and so of a character's skinning matrices.
  glm::vec4 weights{0.0f};  // They sum to 1.
  glm::vec2 texture_coordinates{0.0f};

  bool operator==(const Vertex&) const = default;
};

// Triangles of one material.
struct MeshPart {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;    // Three for each triangle, counter-clockwise.
  glm::vec4 base_color{1.0f};       // Linear.
  std::optional<uint32_t> texture;  // Which of the mesh's multiplies that.

  bool operator==(const MeshPart&) const = default;
};

struct Mesh {
  std::vector<MeshPart> parts;
  std::vector<std::string> textures;  // PNG or JPEG files, in sRGB.

  bool operator==(const Mesh&) const = default;
};

}  // namespace posecast
