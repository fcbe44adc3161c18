// Converts a clip to the bytes of a v1::ClipKeys and back. Clients of recipe streams download clips in this form.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/pose/clip.h"

namespace posecast::wire {

std::string SerializeClip(const Clip& clip, const Skeleton& skeleton);
// Reverses SerializeClip. It validates every size and number, so `bytes` may be untrusted. It fails if the clip does
// not fit the skeleton.
absl::StatusOr<std::shared_ptr<const Clip>> ParseClip(const std::string& bytes, const Skeleton& skeleton);

}  // namespace posecast::wire
