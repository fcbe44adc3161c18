// The gRPC metadata that calls carry, and the limits on it that clients and the server share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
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

// Returns a token without the white space around it. Fails if it is too long, or has characters that a header cannot.
inline absl::StatusOr<std::string> CleanToken(const std::string& token) {
  std::string cleaned(absl::StripAsciiWhitespace(token));
  if (cleaned.size() <= kLongestToken && std::ranges::all_of(cleaned, absl::ascii_isgraph)) return cleaned;
  return absl::InvalidArgumentError("a token is up to " + std::to_string(kLongestToken) +
                                    " characters of ASCII, without spaces");
}

// A WebSocket's path is this, followed by the name of its world, by which a proxy finds the server.
inline constexpr std::string_view kWorldPathPrefix = "/worlds/";

// Returns whether `name` is a valid name for a world. Names appear in headers, file names and logs, and must be safe in
// all three.
inline bool IsWorldName(std::string_view name) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-'; };
  return !name.empty() && name.size() <= 128 && absl::ascii_isalnum(name[0]) && std::ranges::all_of(name, is_allowed);
}

}  // namespace posecast::wire
