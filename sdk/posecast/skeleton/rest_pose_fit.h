// Finds how an engine's model space lies against a rig's, from where the same joints rest in each.
#pragma once

#include <span>

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace posecast::internal {

// Where one joint rests in each of the two model spaces.
struct RestPoint {
  glm::dvec3 rig{0.0};
  glm::dvec3 engine{0.0};
  // How much the joint counts when joints disagree. It should grow with the bone's length, so that the many joints of a
  // hand do not outvote the body.
  double weight = 1;
};

// What is assumed where the joints do not decide.
struct FitSettings {
  glm::dmat3 axes{1.0};    // The expected change of axes and unit, which must be a similarity.
  glm::dvec3 origin{0.0};  // Where the rig's origin is expected in the engine's space.
  double tolerance = 0;    // How far apart two positions may be and still agree, in the rig's metres.
};

struct RestPoseFit {
  glm::dmat4 matrix{1.0};      // A similarity, perhaps with a reflection, from the rig's space to the engine's.
  bool is_determined = false;  // Whether the points that agree with the matrix fix its rotation and scale.
};

// Returns the similarity that the most weight agrees with, so that a few moved joints or a re-posed arm do not disturb
// it. It has the handedness of the expected axes unless the points show the other.
RestPoseFit FitRestPose(std::span<const RestPoint> points, const FitSettings& settings);

}  // namespace posecast::internal
