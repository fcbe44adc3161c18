// Checks and resolves the joints, masks and times of clips that rig files and graph files refer to.
#pragma once

#include <optional>
#include <string>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/pose/recipe.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Mask;
}

// The furthest that a position may be from the origin, in metres. Any beyond it is refused, so that nothing overflows a
// float.
inline constexpr double kMaxDistance = 1e9;

// Returns the index of the named joint, or nothing after reporting an error at `where`.
std::optional<int> FindJoint(const Skeleton& skeleton, const std::string& name, const Source& where,
                             Diagnostics& diagnostics);
// Does the same, but also knows a joint by the name that it has in a rig that this one extends.
std::optional<int> FindJoint(const Rig& rig, const std::string& name, const Source& where, Diagnostics& diagnostics);

// Returns `time` clamped to the clip, and reports an error at the field `key` if it lies outside the clip.
double ReadClipTime(double time, std::string_view key, const Source& source, const RigClip& clip,
                    Diagnostics& diagnostics);

// Makes a mask from its message. A joint that the message does not name takes its parent's weight, or 0 at a root.
// A morph target that it does not name takes its joint's.
Mask ReadMask(const Rig& rig, const v1::Mask& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
