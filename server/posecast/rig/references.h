// The places where rig and graph files refer to joints, and to times of clips.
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

// Metres. Positions beyond this are refused, so that nothing overflows a float.
inline constexpr double kMaxDistance = 1e9;

std::optional<int> FindJoint(const Skeleton& skeleton, const std::string& name, const Source& where,
                             Diagnostics& diagnostics);

// Checks the time that is written under `key`, and returns it clamped to the clip.
double ReadClipTime(double time, std::string_view key, const Source& source, const RigClip& clip,
                    Diagnostics& diagnostics);

Mask ReadMask(const Skeleton& skeleton, const v1::Mask& message, const Source& source, Diagnostics& diagnostics);

}  // namespace posecast
