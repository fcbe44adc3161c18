#pragma once

#include <span>
#include <vector>

#include <absl/functional/function_ref.h>
#include <glm/glm.hpp>

namespace posecast {

// A line of some thickness. Its direction is a unit.
struct Beam {
  glm::dvec3 At(double distance) const { return origin + distance * direction; }

  glm::dvec3 origin;
  glm::dvec3 direction;
  double length;
  double radius;
};

// Finds which of many spheres a beam may touch. It is quick to build, since each tick needs its own.
class BoxTree {
 public:
  struct Sphere {
    glm::dvec3 centre;
    double radius;
    uint32_t item;
  };

  void Build(std::span<const Sphere> spheres);

  // Visits them by how far along the beam they start. `visit` returns how far is still of interest.
  // `expect` is told of each some time before, so that its memory can be fetched.
  void Visit(const Beam& beam, absl::FunctionRef<void(uint32_t item)> expect,
             absl::FunctionRef<double(uint32_t item)> visit) const;

 private:
  static constexpr size_t kFanOut = 4;

  // A query spends most of its time waiting for these, so they are floats, from `origin_`.
  struct Leaf {
    glm::vec3 centre;
    float radius;
    uint32_t item;
  };
  struct Box {
    glm::vec3 least;
    glm::vec3 most;
  };

  glm::dvec3 origin_{0.0};
  std::vector<Leaf> spheres_;             // Along a Z-order curve over the ground.
  std::vector<std::vector<Box>> levels_;  // Each box of the first holds kFanOut spheres; the last has one box.
};

}  // namespace posecast
