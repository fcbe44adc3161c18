// Finds the principal axes of a set of points, and fits an oriented bounding box to the points.
#pragma once

#include <span>

#include <glm/glm.hpp>

namespace posecast {

// Returns the direction in which the points are most spread out around `middle`.
glm::dvec3 LongAxis(std::span<const glm::dvec3> points, const glm::dvec3& middle);

// An oriented bounding box of some points.
class OrientedBox {
 public:
  OrientedBox() = default;
  // Fits a box to one or more points. It tries both their principal axes and the columns of `usual_axes`, and keeps the
  // smaller box. The second try is for shapes such as a cube, whose principal axes are arbitrary.
  OrientedBox(std::span<const glm::dvec3> points, const glm::dmat3& usual_axes);

  // These return the box's longest, middle and shortest sides.
  double length() const;
  double width() const;
  double thickness() const;

  glm::dvec3 middle() const { return axes_ * ((min_ + max_) / 2.0); }
  // Returns the distance from the box to the point, which is 0 for a point inside.
  double GapTo(const glm::dvec3& point) const;

 private:
  // Returns the smallest box around the points that lies along the columns of `axes`.
  static OrientedBox Along(const glm::dmat3& axes, std::span<const glm::dvec3> points);

  glm::dmat3 axes_{1.0};
  glm::dvec3 min_{0.0};
  glm::dvec3 max_{0.0};
};

}  // namespace posecast
