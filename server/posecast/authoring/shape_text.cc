#include "posecast/authoring/shape_text.h"

#include <cmath>

#include <fmt/core.h>

#include "posecast/authoring/generated_files.h"

namespace posecast::authoring {
namespace {

// Formats `vector` as [x, y, z]. A number that is tiny relative to `size` is rounding noise, and becomes 0.
std::string VectorText(const glm::vec3& vector, float size) {
  const auto tidy = [&](float number) { return std::abs(number) < 1e-3f * size ? 0 : number; };
  return fmt::format("[{:.4g}, {:.4g}, {:.4g}]", tidy(vector.x), tidy(vector.y), tidy(vector.z));
}

// Returns the JSON member "rotation" with a comma before it, or an empty string if there is no rotation.
std::string RotationMember(const glm::quat& rotation) {
  if (glm::length(glm::vec3(rotation.x, rotation.y, rotation.z)) < 1e-4f) return "";
  return fmt::format(R"(, "rotation": [{:.4f}, {:.4f}, {:.4f}, {:.4f}])", rotation.x, rotation.y, rotation.z,
                     rotation.w);
}

}  // namespace

std::string SocketText(const Skeleton& skeleton, const Socket& socket, const JointScale& unit) {
  const Transform offset = unit.ToMetres(socket.offset);
  return fmt::format(R"({}: {{ "joint": {}, "position": {}{} }})", JsonString(socket.name),
                     JsonString(skeleton[socket.joint].name),
                     VectorText(offset.translation, glm::length(offset.translation)), RotationMember(offset.rotation));
}

std::string HitboxText(const Skeleton& skeleton, const Hitbox& hitbox, const JointScale& unit) {
  const auto [name, joint, offset, half_extents, radius, group] = unit.ToMetres(hitbox);
  const float size = radius + glm::length(half_extents);
  std::string shape;
  if (half_extents.x == 0 && half_extents.z == 0) {
    const glm::vec3 half = offset.rotation * half_extents;
    shape = fmt::format(R"("position": {}, "to": {})", VectorText(offset.translation - half, size),
                        VectorText(offset.translation + half, size));
  } else {
    shape = fmt::format(R"("position": {}, "size": {}{})", VectorText(offset.translation, size),
                        VectorText(2.0f * (half_extents + radius), size), RotationMember(offset.rotation));
  }
  return fmt::format(R"({}: {{ "joint": {}, "radius": {:.3g}, {}{} }})", JsonString(name),
                     JsonString(skeleton[joint].name), radius, shape,
                     group.empty() ? "" : R"(, "group": )" + JsonString(group));
}

}  // namespace posecast::authoring
