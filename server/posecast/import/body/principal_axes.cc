#include "posecast/import/body/principal_axes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "posecast/base/assert.h"
#include "posecast/pose/portable_math.h"

namespace posecast {
namespace {

// Returns the points' principal axes as columns, with the longest first. A library's solver would round differently,
// and so change the fitted shapes, whose bits are stored and hashed.
glm::dmat3 PrincipalAxes(std::span<const glm::dvec3> points) {
  const glm::dvec3 mean =
      std::accumulate(points.begin(), points.end(), glm::dvec3(0.0)) / static_cast<double>(points.size());
  const glm::dvec3 first = LongAxis(points, mean);
  const glm::dvec3 x =
      glm::normalize(glm::cross(first, std::abs(first.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
  const glm::dvec3 y = glm::cross(first, x);
  glm::dmat2 spread(0.0);
  for (const glm::dvec3& point : points) {
    const glm::dvec2 across(glm::dot(point - mean, x), glm::dot(point - mean, y));
    spread += glm::outerProduct(across, across);
  }
  const auto [sine, cosine] = portable::SinCos(portable::Atan2(2 * spread[0][1], spread[0][0] - spread[1][1]) / 2);
  return {first, cosine * x + sine * y, cosine * y - sine * x};
}

}  // namespace

glm::dvec3 LongAxis(std::span<const glm::dvec3> points, const glm::dvec3& middle) {
  glm::dmat3 spread(1e-12);
  for (const glm::dvec3& point : points) spread += glm::outerProduct(point - middle, point - middle);
  glm::dvec3 axis(0.3, 0.9, 0.2);
  for (int round = 0; round < 64; ++round) axis = glm::normalize(spread * axis);
  return axis;
}

OrientedBox::OrientedBox(std::span<const glm::dvec3> points, const glm::dmat3& usual_axes) {
  POSECAST_ASSERT(!points.empty());
  const auto volume = [](const OrientedBox& box) { return box.length() * box.width() * box.thickness(); };
  *this = std::ranges::min(Along(usual_axes, points), Along(PrincipalAxes(points), points), {}, volume);
}

OrientedBox OrientedBox::Along(const glm::dmat3& axes, std::span<const glm::dvec3> points) {
  OrientedBox box;
  box.axes_ = axes;
  box.min_ = box.max_ = points.front() * axes;
  for (const glm::dvec3& point : points) {
    box.min_ = glm::min(box.min_, point * axes);
    box.max_ = glm::max(box.max_, point * axes);
  }
  return box;
}

double OrientedBox::length() const { return std::max({max_.x - min_.x, max_.y - min_.y, max_.z - min_.z}); }

double OrientedBox::width() const { return glm::dot(max_ - min_, glm::dvec3(1.0)) - length() - thickness(); }

double OrientedBox::thickness() const { return std::min({max_.x - min_.x, max_.y - min_.y, max_.z - min_.z}); }

double OrientedBox::GapTo(const glm::dvec3& point) const {
  const glm::dvec3 local = point * axes_;
  return glm::distance(local, glm::clamp(local, min_, max_));
}

}  // namespace posecast
