// The broad phase of hit queries: a tree of axis-aligned boxes over characters' bounding spheres.
#pragma once

#include <span>
#include <vector>

#include <absl/functional/function_ref.h>
#include <glm/glm.hpp>

namespace posecast::world_internal {

// A capsule: a line segment with a radius. The shape of every hit query is converted to a beam.
struct Beam {
  // Returns the point on the beam's axis at `distance` from its origin.
  glm::dvec3 At(double distance) const { return origin + distance * direction; }

  glm::dvec3 origin;
  glm::dvec3 direction;  // A unit vector.
  double length;
  double radius;
};

// A bounding volume hierarchy that finds which of many spheres a beam may touch. It is quick to build, since each tick
// that is queried needs its own.
class BoxTree {
 public:
  // A bounding sphere, and the caller's id for it, `item`.
  struct Sphere {
    glm::dvec3 centre;
    double radius;
    uint32_t item;
  };

  // Replaces the tree's contents.
  void Build(std::span<const Sphere> spheres);

  // Calls `visit` for each sphere that the beam touches, in the order in which the beam enters them. `visit` returns a
  // distance along the beam, and spheres beyond that distance are skipped. `prefetch` is called earlier, for each
  // sphere that may be visited.
  void Visit(const Beam& beam, absl::FunctionRef<void(uint32_t item)> prefetch,
             absl::FunctionRef<double(uint32_t item)> visit) const;

 private:
  static constexpr size_t kFanOut = 4;  // The number of children of each box.

  // A Sphere as the tree stores it. A query spends most of its time waiting for leaves and boxes to load, so both hold
  // floats, relative to `origin_`.
  struct Leaf {
    glm::vec3 centre;
    float radius;
    uint32_t item;
  };
  // An axis-aligned bounding box, given by its minimum and maximum corners.
  struct Box {
    glm::vec3 least;
    glm::vec3 most;
  };

  glm::dvec3 origin_{0.0};
  std::vector<Leaf> spheres_;  // Sorted along a Z-order curve in the XZ plane.
  // Each box of level 0 holds kFanOut spheres, and each box of a later level holds kFanOut boxes of the level before.
  // The last level has one box.
  std::vector<std::vector<Box>> levels_;
};

}  // namespace posecast::world_internal
