// A clip to the bytes of a v1::ClipKeys, and back.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/pose/clip.h"

namespace posecast::wire {

std::string SerializeClip(const Clip& clip, const Skeleton& skeleton);
// It checks every size and number.
absl::StatusOr<std::shared_ptr<const Clip>> ParseClip(const std::string& bytes, const Skeleton& skeleton);

}  // namespace posecast::wire
