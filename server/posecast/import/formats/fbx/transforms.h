// How an FBX node's many properties come to one transform.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "posecast/import/formats/fbx/scene.h"
#include "posecast/pose/transform.h"

namespace posecast::fbx {

// Axes, in the order that they turn.
using RotationOrder = std::array<int, 3>;

glm::dquat FromDegrees(const glm::dvec3& degrees, const RotationOrder& order = {0, 1, 2});
glm::dvec3 ToDegrees(const glm::dquat& rotation, const RotationOrder& order);

struct NodeProperties {
  // Any of these can be animated.
  enum Which : uint8_t {
    kTranslation,
    kRotation,
    kScaling,
    kPreRotation,
    kPostRotation,
    kRotationOffset,
    kRotationPivot,
    kScalingOffset,
    kScalingPivot
  };
  static constexpr std::array<std::string_view, 9> kNames = {"Lcl Translation", "Lcl Rotation",  "Lcl Scaling",
                                                             "PreRotation",     "PostRotation",  "RotationOffset",
                                                             "RotationPivot",   "ScalingOffset", "ScalingPivot"};

  // What a node does with its parent's scale, by InheritType.
  enum class Inheritance : uint8_t {
    kAlongOwnAxes,  // So it never shears.
    kAsMatrices,
    kCompensated,  // Maya's: only its position feels it.
  };

  static absl::StatusOr<NodeProperties> Read(const Object& node);

  // Before its parent's scale is dealt with.
  Transform Local() const;

  std::array<glm::dvec3, kNames.size()> vectors{};
  RotationOrder order{0, 1, 2};
  bool has_rotation_space = true;  // Without it, pre- and post-rotation count for nothing.
  Inheritance inheritance = Inheritance::kAsMatrices;
};

// What applies to a node's mesh, and not to its children.
glm::mat4 GeometricTransform(const Object& node);

}  // namespace posecast::fbx
