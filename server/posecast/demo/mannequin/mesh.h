// A skinned mesh, and the two shapes that the mannequin is modelled from.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

enum Material : std::uint8_t { kShell, kRubber, kAccent, kMaterialCount };

struct Vertex {
  glm::vec3 position{0};  // In model space, in the rest pose.
  glm::vec3 normal{0};
  std::array<Joint, 2> joints{};
  std::array<float, 2> weights{};
};

struct Mesh {
  std::vector<Vertex> vertices;
  std::array<std::vector<std::uint16_t>, kMaterialCount> triangles;  // Three indices each, counter-clockwise.
};

// Where a shape goes and how it is finished.
struct Part {
  Joint joint = kRoot;
  Material material = kShell;
  Side side = kLeft;     // On the right, the shape is mirrored onto the counterpart of `joint`.
  Transform place = {};  // In the joint's space.
  int sides = 12;
  float squareness = 2;  // The sections' superellipse exponent: 1 is a diamond, 2 an ellipse, 4 a rounded box.
};

// A cut across a shape that runs along Y.
struct Section {
  float y = 0;
  float half_width = 0;  // Along X.
  float half_depth = 0;  // Along Z.
  float z = 0;
  float follow = 0;  // The weight of the next joint in the chain, 0 to 1, for shapes that bend.
};

// Adds a closed, smooth surface through `sections`, which go from the top down.
void AddLoft(Mesh& mesh, const Part& part, const std::vector<Section>& sections);
void AddBall(Mesh& mesh, const Part& part, float radius);

// The height of the lowest vertex of `mesh` in `pose`.
float LowestPoint(const Mesh& mesh, const Pose& pose);

}  // namespace posecast::mannequin
