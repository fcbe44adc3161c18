#include "posecast/world/hits/posed_hitbox.h"

#include <algorithm>

namespace posecast::world_internal {
namespace {

// Surfaces that are at most this many metres apart count as touching.
constexpr double kTouching = 1e-6;

}  // namespace

PosedHitbox::PosedHitbox(const Hitbox& hitbox, const glm::mat4& joint) {
  const glm::dmat4 matrix = joint * ToMatrix(hitbox.offset);
  const glm::dvec3 scale(glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2]));
  centre_ = matrix[3];
  axes_ = glm::mat3_cast(glm::normalize(glm::dquat(Decompose(matrix).rotation)));
  half_extents_ = scale * glm::dvec3(hitbox.half_extents);
  radius_ = std::max({scale.x, scale.y, scale.z}) * hitbox.radius;
}

Contact PosedHitbox::NearestTo(const glm::dvec3& point) const {
  const glm::dvec3 local = (point - centre_) * axes_;
  const glm::dvec3 outside = local - glm::clamp(local, -half_extents_, half_extents_);
  double distance = glm::length(outside);
  glm::dvec3 normal;
  if (distance > 0) {
    normal = axes_ * outside / distance;
  } else {
    const glm::dvec3 depths = half_extents_ - glm::abs(local);
    const int axis = depths.x <= std::min(depths.y, depths.z) ? 0 : (depths.y <= depths.z ? 1 : 2);
    normal = axes_[axis] * std::copysign(1.0, local[axis]);
    distance = -depths[axis];
  }
  return {point - (distance - radius_) * normal, normal, distance - radius_};
}

// Uses Newton's method. The distance to a convex shape is convex along a line, so no iteration overshoots.
std::optional<Contact> PosedHitbox::Cast(const Beam& beam) const {
  double along = 0;
  for (int iteration = 0; iteration < 64 && along <= beam.length; ++iteration) {
    const Contact nearest = NearestTo(beam.At(along));
    const double gap = nearest.distance - beam.radius;
    if (gap <= kTouching) return Contact{nearest.point, nearest.normal, along};
    const double closing = -glm::dot(nearest.normal, beam.direction);
    if (!(closing > 0)) break;
    along += gap / closing;
  }
  return std::nullopt;
}

// Bisects the beam's axis for the point where it stops approaching the hitbox.
std::optional<Contact> PosedHitbox::Touch(const Beam& beam) const {
  if (!Cast(beam)) return std::nullopt;
  double from = 0;
  double to = beam.length;
  for (int iteration = 0; iteration < 64 && to - from > kTouching; ++iteration) {
    const double middle = (from + to) / 2;
    (glm::dot(NearestTo(beam.At(middle)).normal, beam.direction) < 0 ? from : to) = middle;
  }
  return NearestTo(beam.At(from));
}

}  // namespace posecast::world_internal
