// What a model file holds, whatever its format, with its animation still in the source's own curves.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "posecast/wire/rig_info.h"

namespace posecast {

// At the time of a step, a curve has two values.
enum class Side : uint8_t { kBefore, kAfter };

// One property of one joint over time. It holds its first and last values outside its keys.
struct Curve {
  enum class Property : uint8_t { kTranslation, kRotation, kScale };
  enum class Interpolation : uint8_t { kStep, kLinear, kCubic };

  int joint = 0;
  Property property = Property::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;  // Ascending, from 0 or later.
  // Rotations are x, y, z, w. A cubic key is three values: the slope coming in, the value, and the slope going out.
  std::vector<glm::vec4> values;

  // Writes the value at `time` into the property of `transform`.
  void Apply(double time, Side side, Transform& transform) const;
};

struct ModelClip {
  std::string name;
  float duration = 0;  // No curve has a later key.
  std::vector<Curve> curves;
};

struct Model {
  Skeleton skeleton;  // Breadth first, with unique names.
  int default_root = 0;
  std::vector<ModelClip> clips;  // With unique names.
  std::vector<Binding> bindings;
  Mesh mesh;
};

// Exporters leave scales such as 0.9999998 on one axis, which would cost the rig its faster kernel.
glm::vec3 WithoutScaleNoise(const glm::vec3& scale);

// Along the shorter arc, with the same bits on every machine.
glm::dquat PortableSlerp(const glm::dquat& from, glm::dquat to, double fraction);

}  // namespace posecast
