// An FBX file's objects, and how they are connected.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <glm/vec3.hpp>

#include "posecast/import/formats/fbx/container.h"

namespace posecast::fbx {

struct Object;

struct Link {
  const Object* object;
  std::string_view property;  // Of the parent, if it is connected to one.
};

struct Object {
  // From its own properties, or else the file's defaults for its kind.
  const Record& Property(std::string_view property) const;
  double Number(std::string_view property, double otherwise = 0) const;
  glm::dvec3 Vector(std::string_view property, const glm::dvec3& otherwise = glm::dvec3(0.0)) const;

  // In the order that they were connected.
  std::vector<const Object*> Children(std::string_view of_kind) const;
  // Null if it has none.
  const Object* Child(std::string_view of_kind, std::string_view property = {}) const;

  std::string_view kind;  // Such as "Model",
  std::string_view type;  // and "LimbNode".
  std::string name;
  const Record* record = nullptr;
  const Record* defaults = nullptr;
  std::vector<Link> children;
  std::vector<Link> parents;
};

// It points into the container.
class Scene {
 public:
  explicit Scene(const Container& container);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  // In the file's order.
  std::vector<const Object*> All(std::string_view kind) const;

  const Container& container() const { return container_; }
  const Object& settings() const { return settings_; }
  // How many of its units of time are a second.
  double ticks_a_second() const;
  double frame_rate() const;

 private:
  const Container& container_;
  std::deque<Object> objects_;
  Object settings_;
};

}  // namespace posecast::fbx
