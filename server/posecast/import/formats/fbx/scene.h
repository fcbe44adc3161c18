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

// One end of a connection between two objects.
struct Link {
  const Object* object;
  std::string_view property;  // The parent's property that the child is connected to, if any.
};

// One entry of the file's Objects section, such as a node, a mesh or a curve.
struct Object {
  // Returns the object's property that is named `property`, or else the file's default for its kind, or else an empty
  // record.
  const Record& Property(std::string_view property) const;
  // These return the value of `property` as a number or as a vector, or `fallback` if it has no value.
  double Number(std::string_view property, double fallback = 0) const;
  glm::dvec3 Vector(std::string_view property, const glm::dvec3& fallback = glm::dvec3(0.0)) const;

  // Returns the children whose kind is `of_kind`, in the order that they were connected.
  std::vector<const Object*> Children(std::string_view of_kind) const;
  // Returns the first child whose kind is `of_kind` and that is connected to `property`, or null.
  const Object* Child(std::string_view of_kind, std::string_view property = {}) const;

  std::string_view kind;  // The record's name, such as "Model".
  std::string_view type;  // The subtype, such as "LimbNode".
  std::string name;
  const Record* record = nullptr;
  const Record* defaults = nullptr;  // The template of properties for this kind of object, or null.
  std::vector<Link> children;
  std::vector<Link> parents;
};

// The graph of a file's objects. It points into the container, which must outlive it.
class Scene {
 public:
  explicit Scene(const Container& container);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  // Returns every object whose record is named `kind`, in the file's order.
  std::vector<const Object*> All(std::string_view kind) const;

  const Container& container() const { return container_; }
  // Returns the file's GlobalSettings.
  const Object& settings() const { return settings_; }
  // Returns how many of the file's units of time make a second.
  double ticks_per_second() const;
  double frame_rate() const;

 private:
  const Container& container_;
  std::deque<Object> objects_;
  Object settings_;
};

}  // namespace posecast::fbx
