// A skinned mesh, and the two shapes that the mannequin is modelled from.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "posecast/demo/mannequin/skeleton.h"

namespace posecast::mannequin {

// The mannequin's materials: its pale shell, the dark rubber of its joints, and an orange accent.
enum Material : std::uint8_t { kShell, kRubber, kAccent, kMaterialCount };

// A vertex that is skinned to at most two joints.
struct Vertex {
  glm::vec3 position{0};  // The position in the rest pose, in model space.
  glm::vec3 normal{0};
  std::array<Joint, 2> joints{};
  std::array<float, 2> weights{};
  glm::vec3 blink{0};  // How far the morph target "blink" moves it.
};

struct Mesh {
  std::vector<Vertex> vertices;
  // The triangles of each material, as three vertex indices each, counter-clockwise.
  std::array<std::vector<std::uint16_t>, kMaterialCount> triangles;
};

// The settings of one shape for AddLoft or AddBall: the joint that it is skinned to, its placement and its look.
struct Part {
  Joint joint = kRoot;
  Material material = kShell;
  Side side = kLeft;         // With kRight, the shape is mirrored onto the right-hand counterpart of `joint`.
  Transform transform = {};  // The shape's transform in the joint's space.
  int sides = 12;            // How many vertices go round each section.
  float squareness = 2;      // The sections' superellipse exponent: 1 is a diamond, 2 an ellipse, 4 a rounded box.
};

// A cross-section of a shape that runs along Y, in metres.
struct Section {
  float y = 0;
  float half_width = 0;         // Half the size along X.
  float half_depth = 0;         // Half the size along Z.
  float z = 0;                  // The offset of the section's centre along Z.
  float next_joint_weight = 0;  // The skin weight of the next joint in the chain, from 0 to 1, for shapes that bend.
};

// Adds a closed, smooth surface through `sections`, which go from the top down.
void AddLoft(Mesh& mesh, const Part& part, const std::vector<Section>& sections);
// Adds a sphere at the part's origin.
void AddBall(Mesh& mesh, const Part& part, float radius);

// Returns the height of the mesh's lowest vertex, when it is skinned to `pose`.
float LowestPoint(const Mesh& mesh, const Pose& pose);

}  // namespace posecast::mannequin
