#pragma once

#include <optional>

#include "posecast/wire/rig_info.h"
#include "posecast/world/box_tree.h"

namespace posecast {

struct Contact {
  glm::dvec3 point;   // On the solid,
  glm::dvec3 normal;  // and out of it.
  double distance;
};

// A hitbox where it is now. A joint's scale stretches a box on each axis, and a radius by the most of them.
class Solid {
 public:
  Solid(const Hitbox& hitbox, const glm::mat4& joint);

  // Where the beam first touches it, and how far along that is.
  std::optional<Contact> Cast(const Beam& beam) const;
  // What is nearest to the beam's axis, if that is within its radius; and how near.
  std::optional<Contact> Touch(const Beam& beam) const;

 private:
  // With the distance below 0 inside.
  Contact NearestTo(const glm::dvec3& point) const;

  glm::dvec3 centre_;
  glm::dmat3 axes_;
  glm::dvec3 half_extents_;
  double radius_;
};

}  // namespace posecast
