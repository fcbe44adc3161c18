#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// The file has all of the bytes or is as it was, even after a crash.
absl::Status WriteAtomically(const std::filesystem::path& file, std::string_view bytes);

absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& file);

}  // namespace posecast
