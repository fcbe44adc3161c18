// Measuring a set of points along the directions in which it is spread, however it is tilted.
#pragma once

#include <span>

#include <glm/glm.hpp>

namespace posecast {

// Returns the direction in which the points are most spread out around `middle`.
glm::dvec3 LongAxis(std::span<const glm::dvec3> points, const glm::dvec3& middle);

// A box around some points, which lies along their principal axes.
class OrientedBox {
 public:
  OrientedBox() = default;
  // There must be a point. A cube has no principal axes, so the box lies along the columns of `usual_axes` if that
  // makes it smaller.
  OrientedBox(std::span<const glm::dvec3> points, const glm::dmat3& usual_axes);

  // These are its longest, middle and shortest sides.
  double length() const;
  double width() const;
  double thickness() const;

  glm::dvec3 middle() const { return axes_ * ((least_ + most_) / 2.0); }
  double GapTo(const glm::dvec3& point) const;

 private:
  static OrientedBox Along(const glm::dmat3& axes, std::span<const glm::dvec3> points);

  glm::dmat3 axes_{1.0};
  glm::dvec3 least_{0.0};
  glm::dvec3 most_{0.0};
};

}  // namespace posecast
