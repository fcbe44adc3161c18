// Reads the points and rotations that a rig file writes as lists of numbers.
#pragma once

#include <string_view>

#include <google/protobuf/repeated_field.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/transform.h"

namespace posecast {

// Reads [x, y, z], which is the field `field` of `owner`. Returns zero for an empty list, and after an error.
glm::dvec3 ReadPoint(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                     const std::string& field, Diagnostics& diagnostics);

// Reads [x, y, z, w], which is the field `rotation` of `owner`. Returns the identity for an empty list, and after an
// error.
glm::dquat ReadRotation(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                        Diagnostics& diagnostics);

}  // namespace posecast
