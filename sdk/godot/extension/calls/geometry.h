// Converts between Godot's transforms and those of the C API. The two have the same axes and unit.
#pragma once

#include "engine/variant.h"
#include "posecast/c/common.h"

namespace posecast::godot {

Vector3 VectorOf(const double* xyz);
Transform3d TransformOf(const posecast_placement& placement);

// Splits a transform into its translation, rotation and scale.
posecast_transform Decompose(const Transform3d& transform);
// Returns a transform's position and rotation, without its scale.
posecast_placement PlacementOf(const Transform3d& transform);

}  // namespace posecast::godot
