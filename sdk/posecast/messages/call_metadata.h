// The gRPC metadata that calls carry, and the limits on it that clients and the server share.
#pragma once

#include <algorithm>
#include <string_view>

#include <absl/strings/ascii.h>

namespace posecast::wire {

inline constexpr const char* kWorldHeader = "posecast-world";  // Names the world that a call is for.
inline constexpr const char* kTokenHeader = "authorization";   // Carries the caller's token, after kTokenPrefix.
inline constexpr const char* kTokenPrefix = "Bearer ";
// The most bytes that a token may have. gRPC refuses a call whose headers have more than 8 KiB together.
inline constexpr size_t kLongestToken = 6000;
// How many seconds the clock that issues tokens may be ahead of a server's.
inline constexpr double kMostClockLead = 5;

// A client sends this header to ask for a last message that says why its stream ends. See SubscribeResponse.
inline constexpr const char* kEndingHeader = "posecast-ending";

// The most bytes that one message from a viewer may have.
inline constexpr size_t kLargestViewerMessage = size_t{1} << 20;

// Returns whether `name` is a valid name for a world. Names appear in headers, file names and logs, and must be safe in
// all three.
inline bool IsWorldName(std::string_view name) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-'; };
  return !name.empty() && name.size() <= 128 && absl::ascii_isalnum(name[0]) && std::ranges::all_of(name, is_allowed);
}

}  // namespace posecast::wire
