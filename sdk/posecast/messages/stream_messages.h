// Writes and recognizes the last message of a stream, for code that passes a stream's messages on as bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace posecast::wire {

// Returns the serialized SubscribeResponse that says why a stream ends.
std::string WriteEnding(const absl::Status& why);
// Returns why the stream ends, if `message` is such a response. It does not parse any other kind.
std::optional<absl::Status> ReadEnding(std::string_view message);

}  // namespace posecast::wire
