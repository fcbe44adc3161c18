#pragma once

#include <string_view>

#include <google/protobuf/repeated_field.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/transform.h"

namespace posecast {

// Lists of numbers in users' files. Each reads the field of that name in `owner`, and has a default for an empty list.
glm::dvec3 ReadPoint(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                     const std::string& field, Diagnostics& diagnostics);
glm::dquat ReadRotation(const google::protobuf::RepeatedField<double>& numbers, const Source& owner,
                        Diagnostics& diagnostics);

}  // namespace posecast
