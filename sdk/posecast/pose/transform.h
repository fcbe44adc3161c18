#pragma once

#include <cstddef>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace posecast {

static_assert(sizeof(glm::vec3) == 12 && alignof(glm::quat) == 4 && offsetof(glm::quat, x) == 0,
              "Posecast needs glm's default layout: no GLM_FORCE_QUAT_DATA_WXYZ, and no aligned types by default");

// Scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0.0f};
  glm::quat rotation{1.0f, 0.0f, 0.0f, 0.0f};
  glm::vec3 scale{1.0f};

  bool operator==(const Transform&) const = default;
};

// Where a character is in its world. Doubles, so that it is as exact far from the origin as near it.
struct Placement {
  glm::dvec3 position{0.0};
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};

  bool operator==(const Placement&) const = default;
};

glm::mat4 ToMatrix(const Transform& transform);
glm::dmat4 ToMatrix(const Placement& placement);
// parent * ToMatrix(local), in half the time.
glm::mat4 operator*(const glm::mat4& parent, const Transform& local);

// Where something that is at `local` in a character's space is in the world. Its scale is dropped.
Placement InWorld(const Placement& character, const glm::mat4& local);
Placement operator*(const Placement& parent, const Placement& child);

// Shear is dropped, a mirror becomes a negative x scale, and a flattened matrix gets no rotation.
Transform Decompose(const glm::mat4& matrix);

// From `a` at 0 to `b` at 1. Rotations mix as a normalized sum, the short way round.
Transform Mix(const Transform& a, const Transform& b, float share);
Placement Mix(const Placement& a, const Placement& b, double share);

}  // namespace posecast
