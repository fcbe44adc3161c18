// The narrow phase of hit queries: exact tests of a beam against one hitbox.
#pragma once

#include <optional>

#include "posecast/wire/rig_info.h"
#include "posecast/world/hits/box_tree.h"

namespace posecast::world_internal {

// Where a query meets a hitbox.
struct Contact {
  glm::dvec3 point;   // A point on the hitbox's surface.
  glm::dvec3 normal;  // The outward normal there.
  double distance;    // Each function that returns a contact says what this measures.
};

// A hitbox transformed by a pose. It is a rounded box, of which capsules and spheres are special cases. The joint's
// scale stretches the box along each axis, and the radius by the largest of the three factors.
class PosedHitbox {
 public:
  // `joint` is the model-space matrix of the hitbox's joint. Beams and contacts are then in model space too.
  PosedHitbox(const Hitbox& hitbox, const glm::mat4& joint);
  // Makes a rounded box at the origin.
  PosedHitbox(const glm::dvec3& half_extents, double radius)
      : centre_(0.0), axes_(1.0), half_extents_(half_extents), radius_(radius) {}

  Placement placement() const { return {centre_, glm::quat_cast(axes_)}; }
  const glm::dvec3& half_extents() const { return half_extents_; }
  double radius() const { return radius_; }

  // Returns where the beam first touches the hitbox, with the distance along the beam.
  std::optional<Contact> Cast(const Beam& beam) const;
  // Tests for overlap. If the beam touches the hitbox, returns the surface point nearest to the beam's axis, with its
  // distance from the axis.
  std::optional<Contact> Touch(const Beam& beam) const;

 private:
  // Returns the nearest point of the surface, with its signed distance from `point`, which is negative if `point` is
  // inside.
  Contact NearestTo(const glm::dvec3& point) const;

  glm::dvec3 centre_;
  glm::dmat3 axes_;
  glm::dvec3 half_extents_;
  double radius_;
};

}  // namespace posecast::world_internal
