#include "posecast/import/formats/fbx/transforms.h"

#include <cmath>

#include "posecast/diagnostics/names.h"
#include "posecast/import/model/model.h"
#include "posecast/import/text.h"
#include "posecast/pose/portable_math.h"
#include "posecast/rig/references.h"

namespace posecast::fbx {
namespace {

// Whether every component is finite, and at most kMaxDistance in magnitude.
bool IsInRange(const glm::dvec3& vector) {
  return glm::all(glm::lessThanEqual(glm::abs(vector), glm::dvec3(kMaxDistance)));
}

}  // namespace

glm::dquat FromEulerDegrees(const glm::dvec3& degrees, const RotationOrder& order) {
  glm::dquat rotation(1, 0, 0, 0);
  for (const int axis : order) {
    if (degrees[axis] != 0) rotation = RotationAbout(axis, degrees[axis]) * rotation;
  }
  return rotation;
}

glm::dvec3 ToEulerDegrees(const glm::dquat& rotation, const RotationOrder& order) {
  const auto [first, second, third] = order;
  const double sign = (first + 1) % 3 == second ? 1 : -1;
  const glm::dvec3 turned = glm::mat3_cast(rotation)[first];
  glm::dvec3 degrees(0.0);
  degrees[third] = glm::degrees(portable::Atan2(sign * turned[second], turned[first]));
  degrees[second] = glm::degrees(portable::Atan2(
      -sign * turned[third], std::sqrt(turned[first] * turned[first] + turned[second] * turned[second])));
  // The first angle comes from the rotation that the other two leave over, which stays exact in gimbal lock.
  const glm::dquat left = glm::conjugate(FromEulerDegrees(degrees, order)) * rotation;
  degrees[first] = glm::degrees(portable::Wrap(2 * portable::Atan2(glm::dvec3(left.x, left.y, left.z)[first], left.w)));
  return degrees;
}

absl::StatusOr<NodeProperties> NodeProperties::Read(const Object& node) {
  // The axes for each value of FBX's RotationOrder. The last is "spheric", which turns as the first does.
  constexpr std::array<RotationOrder, 7> kOrders = {
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}, {0, 1, 2}}};
  NodeProperties properties;
  for (size_t which = 0; which < kNames.size(); ++which) {
    properties.vectors[which] = node.Vector(kNames[which], glm::dvec3(which == kScaling ? 1.0 : 0.0));
    if (!IsInRange(properties.vectors[which]))
      return Invalid("the {} of {} is not finite, or is over {:g}", kNames[which], Quoted(node.name), kMaxDistance);
  }
  const double order = node.Number("RotationOrder");
  const double inheritance = node.Number("InheritType", 1);
  if (!(order >= 0 && order < kOrders.size() && inheritance >= 0 && inheritance <= 2))
    return Invalid("{} has a RotationOrder or an InheritType that is unknown", Quoted(node.name));
  properties.has_rotation_space =
      node.Number("RotationActive", 1) != 0 && node.Number("RotationSpaceForLimitOnly") == 0;
  if (properties.has_rotation_space) properties.order = kOrders[static_cast<size_t>(order)];
  properties.inheritance = static_cast<Inheritance>(inheritance);
  return properties;
}

Transform NodeProperties::Local() const {
  glm::dquat rotation = FromEulerDegrees(vectors[kRotation], order);
  if (has_rotation_space)
    rotation =
        FromEulerDegrees(vectors[kPreRotation]) * rotation * glm::conjugate(FromEulerDegrees(vectors[kPostRotation]));
  const glm::dvec3 scaled = vectors[kScalingOffset] + vectors[kScalingPivot] * (1.0 - vectors[kScaling]);
  const glm::dvec3 turned = vectors[kRotationPivot] + rotation * (scaled - vectors[kRotationPivot]);
  return {vectors[kTranslation] + vectors[kRotationOffset] + turned, rotation, WithoutScaleNoise(vectors[kScaling])};
}

glm::mat4 GeometricTransform(const Object& node) {
  const glm::dvec3 translation = node.Vector("GeometricTranslation");
  const glm::dvec3 degrees = node.Vector("GeometricRotation");
  const glm::dvec3 scale = node.Vector("GeometricScaling", glm::dvec3(1.0));
  if (!IsInRange(translation) || !IsInRange(degrees) || !IsInRange(scale)) return ToMatrix(Transform());
  return ToMatrix(Transform{translation, FromEulerDegrees(degrees), scale});
}

}  // namespace posecast::fbx
