// What a client needs of a rig to pose it and draw it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// A named point on a character, such as where its hand grips: a fixed offset in a joint's space.
struct Socket {
  std::string name;
  int joint = 0;
  Transform offset;

  bool operator==(const Socket&) const = default;
};

// A shape that hits are tested against: a box with rounded edges, in a joint's space. Without half extents it is a
// sphere, and with a half extent along y only, it is a capsule.
struct Hitbox {
  std::string name;
  int joint = 0;
  Transform offset;
  glm::vec3 half_extents{0.0f};
  float radius = 0;
  std::string group;  // A label by which hit filters can select several hitboxes.
};

// Ties vertices of the mesh to a joint. Its skinning matrix is the joint's model-space matrix times `inverse_bind`.
struct Binding {
  int joint = kNoJoint;  // It is kNoJoint for a part of the mesh that follows no joint.
  glm::mat4 inverse_bind{1.0f};

  bool operator==(const Binding&) const = default;
};

// A named part of a rig's mesh, such as a helmet, which a character can show or hide.
struct PartInfo {
  std::string name;
  bool hidden = false;  // Whether it is hidden until the game shows it.

  bool operator==(const PartInfo&) const = default;
};

// A rig's skeleton, and all that is attached to its joints.
struct RigInfo {
  uint64_t id = 0;  // A hash of `name` and `content_id`, so the same rig has the same id on every server.
  Skeleton skeleton;
  std::vector<Socket> sockets;  // They are sorted by name.
  std::vector<Binding> bindings;
  std::vector<Hitbox> hitboxes;  // They are sorted by name.
  // The rig's path under the server's assets, without its suffix, such as "heroes/knight". It is empty if the server is
  // of a release that sends no names.
  std::string name;
  // A hash of the skeleton, all that is attached to it, and the mesh. Rigs that differ only in name share it.
  uint64_t content_id = 0;
  std::vector<PartInfo> parts;  // They are sorted by name.
};

// One vertex of a skinned mesh, which up to four joints move.
struct Vertex {
  glm::vec3 position{0.0f};
  glm::vec3 normal{0.0f};
  glm::uvec4 bindings{0};   // These index RigInfo::bindings, and so a character's skinning matrices.
  glm::vec4 weights{0.0f};  // The bindings' weights, which sum to 1.
  glm::vec2 texture_coordinates{0.0f};

  bool operator==(const Vertex&) const = default;
};

// How a morph target moves some vertices of a mesh part, before they are skinned.
struct MorphShape {
  // The change to one vertex, at an influence of 1.
  struct Offset {
    uint32_t vertex = 0;
    glm::vec3 position{0.0f};
    glm::vec3 normal{0.0f};

    bool operator==(const Offset&) const = default;
  };

  // Returns the factor by which to multiply the offsets, when the morph target has `weight`. For most shapes that is
  // the weight itself.
  float InfluenceAt(float weight) const {
    if (end && weight > peak) return std::max((*end - weight) / (*end - peak), 0.0f);
    return start != 0 && weight < start ? 0 : (weight - start) / (peak - start);
  }

  bool operator==(const MorphShape&) const = default;

  uint32_t morph = 0;  // An index of the skeleton's morph targets.
  std::vector<Offset> offsets;
  // A morph target from an FBX file may pass through *in-between* shapes. Each counts in full at the weight `peak`, and
  // not at all at the peaks of its neighbours, which are `start` and `end`.
  float start = 0;
  float peak = 1;
  std::optional<float> end;
};

// The triangles of a mesh that have one material.
struct MeshPart {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;    // Each triangle has three, in counter-clockwise order.
  glm::vec4 base_color{1.0f};       // The colour is linear, and not sRGB.
  std::optional<uint32_t> texture;  // The index of the mesh's texture that multiplies the base colour.
  std::string name;                 // The name of one of RigInfo::parts, or empty.
  std::vector<MorphShape> shapes;
  float alpha_cutoff = 0;  // A pixel whose alpha is below this is not drawn.

  bool operator==(const MeshPart&) const = default;
};

// A character's skinned mesh, in its bind pose.
struct Mesh {
  std::vector<MeshPart> parts;
  std::vector<std::string> textures;  // Each is the bytes of a PNG, JPEG or WebP file, in sRGB.

  bool operator==(const Mesh&) const = default;
};

}  // namespace posecast
