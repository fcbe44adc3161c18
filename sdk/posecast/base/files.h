// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// Writes a file so that, even after a crash, it either has all of the bytes or is as it was before.
absl::Status WriteAtomically(const std::filesystem::path& file, std::string_view bytes);

absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& file);

}  // namespace posecast
