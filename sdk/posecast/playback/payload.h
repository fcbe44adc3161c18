// Reads the JSON payload of an event, without exposing a JSON library.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <glm/vec3.hpp>

namespace posecast {

// An event's parsed JSON payload, with typed getters for its fields. Each getter returns `fallback` if the field is
// missing or of another type.
class Payload {
 public:
  explicit Payload(std::string_view json);

  bool Bool(const std::string& field, bool fallback = false) const;
  int64_t Int(const std::string& field, int64_t fallback = 0) const;
  double Float(const std::string& field, double fallback = 0) const;
  std::string String(const std::string& field, const std::string& fallback = "") const;
  // Reads a field that is written as [x, y, z].
  glm::dvec3 Vector(const std::string& field, const glm::dvec3& fallback = glm::dvec3(0.0)) const;

 private:
  struct Json;
  std::shared_ptr<const Json> json_;
};

}  // namespace posecast
