// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

// Replaces `file` with `bytes` atomically: even after a crash, the file has either its old contents or all the new.
absl::Status WriteAtomically(const std::filesystem::path& file, std::string_view bytes);

absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& file);

}  // namespace posecast
