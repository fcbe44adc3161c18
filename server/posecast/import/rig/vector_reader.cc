#include "posecast/import/rig/vector_reader.h"

#include <fmt/core.h>

#include "posecast/rig/references.h"

namespace posecast {

glm::dvec3 ReadPoint(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                     const std::string& field, Diagnostics& diagnostics) {
  const glm::dvec3 point = numbers.size() == 3 ? glm::dvec3(numbers[0], numbers[1], numbers[2]) : glm::dvec3(0.0);
  if (numbers.empty() || (numbers.size() == 3 && glm::length(point) <= kMaxDistance)) return point;
  diagnostics.Error(owner[field], fmt::format("'{}' must be [x, y, z], in metres", field));
  return glm::dvec3(0.0);
}

glm::dquat ReadRotation(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                        Diagnostics& diagnostics) {
  if (numbers.size() == 4) {
    const glm::dquat rotation(numbers[3], numbers[0], numbers[1], numbers[2]);
    if (std::abs(glm::length(rotation) - 1) < 0.5) return glm::normalize(rotation);
  }
  if (!numbers.empty())
    diagnostics.Error(owner["rotation"], "'rotation' must be a quaternion [x, y, z, w] of length 1");
  return {1, 0, 0, 0};
}

}  // namespace posecast
