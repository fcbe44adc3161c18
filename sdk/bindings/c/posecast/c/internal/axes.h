// Converts positions, rotations and lengths between Posecast's axes and unit and an engine's.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "posecast/c/common.h"
#include "posecast/pose/transform.h"
#include "posecast/wire/command.h"

namespace google::protobuf {
class Message;
}

namespace posecast::c {

// A conversion from one coordinate system and unit of length to another. It converts each joint's local axes too, as an
// engine does when it imports a model, so nothing ends up mirrored.
class Axes {
 public:
  // Returns the conversion from Posecast's axes to those of an engine.
  static absl::StatusOr<Axes> To(posecast_axes axes);
  Axes Inverse() const { return {glm::transpose(basis_), 1 / scale_}; }

  // Returns whether this is the identity conversion.
  bool is_identity() const { return basis_ == glm::dmat3(1.0) && scale_ == 1; }

  // Returns the matrix that does what Point() does.
  glm::dmat3 matrix() const { return basis_ * scale_; }

  // Length() scales, Direction() changes axes, and Point() does both.
  double Length(double length) const { return length * scale_; }
  glm::dvec3 Direction(const glm::dvec3& direction) const { return basis_ * direction; }
  glm::dvec3 Point(const glm::dvec3& point) const { return basis_ * point * scale_; }

  // Each of these overloads returns its argument in the new axes and unit.
  glm::dquat operator()(const glm::dquat& rotation) const;
  Placement operator()(const Placement& placement) const {
    return {Point(placement.position), (*this)(placement.rotation)};
  }
  Transform operator()(const Transform& transform) const;
  glm::mat4 operator()(const glm::mat4& matrix) const;

  // Converts a vector, or a target's position, as Point() does. Other kinds of value are returned unchanged.
  Value ConvertValue(Value value) const;
  // Converts every vector, rotation and length in a message of the API. The `quantity` option of each field says how.
  void ConvertMessage(google::protobuf::Message& message) const;
  // Converts each vector in an event's payload, where a vector is a list of three numbers with no spaces in it.
  std::string ConvertPayload(std::string_view json) const;

 private:
  Axes(const glm::dmat3& turn, double unit) : basis_(turn), scale_(unit) {}

  glm::dmat3 basis_;  // The change of basis. It may include a reflection.
  double scale_;      // The factor by which lengths are multiplied.
};

}  // namespace posecast::c
