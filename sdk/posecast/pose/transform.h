// The transforms of joints, and the placements of characters in the world.
#pragma once

#include <cstddef>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace posecast {

static_assert(sizeof(glm::vec3) == 12 && alignof(glm::quat) == 4 && offsetof(glm::quat, x) == 0,
              "Posecast needs glm's default layout: no GLM_FORCE_QUAT_DATA_WXYZ, and no aligned types by default");

// A transform that scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0.0f};
  glm::quat rotation{1.0f, 0.0f, 0.0f, 0.0f};
  glm::vec3 scale{1.0f};

  bool operator==(const Transform&) const = default;
};

// Where a character is in its world. It uses doubles, so that it is as exact far from the origin as near it.
struct Placement {
  glm::dvec3 position{0.0};
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};

  bool operator==(const Placement&) const = default;
};

glm::mat4 ToMatrix(const Transform& transform);
glm::dmat4 ToMatrix(const Placement& placement);
// Returns parent * ToMatrix(local), in half the time.
glm::mat4 operator*(const glm::mat4& parent, const Transform& local);

// Returns the world placement of something that is at `local` in the character's space. Its scale is dropped.
Placement InWorld(const Placement& character, const glm::mat4& local);
// Returns the world placement of `child`, which is relative to `parent`.
Placement operator*(const Placement& parent, const Placement& child);

// Splits a matrix into a transform. Shear is dropped, a mirror becomes a negative x scale, and a singular matrix gets
// the identity rotation.
Transform Decompose(const glm::mat4& matrix);

// These interpolate linearly: a `share` of 0 gives `a`, and 1 gives `b`. Rotations use a normalized lerp along the
// shorter arc.
Transform Mix(const Transform& a, const Transform& b, float share);
Placement Mix(const Placement& a, const Placement& b, double share);

}  // namespace posecast
