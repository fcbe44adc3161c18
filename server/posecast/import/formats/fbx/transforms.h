// Combines the many transform properties of an FBX node, such as its pivots and offsets, into one local transform.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "posecast/import/formats/fbx/scene.h"
#include "posecast/pose/transform.h"

namespace posecast::fbx {

// The axes of a set of Euler angles, in the order that they are applied. X is 0, Y is 1 and Z is 2.
using RotationOrder = std::array<int, 3>;

// These convert between a rotation and its Euler angles about X, Y and Z.
glm::dquat FromEulerDegrees(const glm::dvec3& degrees, const RotationOrder& order = {0, 1, 2});
glm::dvec3 ToEulerDegrees(const glm::dquat& rotation, const RotationOrder& order);

// The properties of a node that decide its transform.
struct NodeProperties {
  // The indices of `vectors` and `kNames`. Any of these properties can be animated.
  enum Property : uint8_t {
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

  // How a node inherits its parent's scale. The values are those of FBX's InheritType.
  enum class Inheritance : uint8_t {
    kAlongOwnAxes,  // The scale applies along the node's own axes, so it never shears.
    kAsMatrices,    // The matrices are multiplied, as Posecast's are.
    kCompensated,   // Maya's scale compensation: the scale affects only the node's position.
  };

  static absl::StatusOr<NodeProperties> Read(const Object& node);

  // Returns the node's local transform, before any correction for how it inherits scale.
  Transform Local() const;

  std::array<glm::dvec3, kNames.size()> vectors{};  // The value of each Property. Rotations are Euler degrees.
  RotationOrder order{0, 1, 2};
  bool has_rotation_space = true;  // If false, the pre- and post-rotation are ignored.
  Inheritance inheritance = Inheritance::kAsMatrices;
};

// Returns the node's geometric transform, which applies to its mesh but not to its children.
glm::mat4 GeometricTransform(const Object& node);

}  // namespace posecast::fbx
