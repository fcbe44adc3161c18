#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

inline constexpr uintmax_t kMaxModelBytes = uintmax_t{1} << 30;
inline constexpr uintmax_t kMaxJsonBytes = uintmax_t{16} << 20;

inline constexpr std::string_view kPackSuffix = ".pack";

// A failure says what is wrong with the file without naming it, such as "the file is empty".
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, uintmax_t most_bytes);

// A path as one file names another: relative to that file, with either slash.
std::filesystem::path ResolvePath(const std::filesystem::path& from_file, std::string path);

// Whether it is the folder or is under it, once links are followed. It need not exist.
bool IsInside(const std::filesystem::path& path, const std::filesystem::path& canonical_folder);

// Whether the file's name ends in `suffix`, in any letter case.
bool HasSuffix(const std::filesystem::path& path, std::string_view suffix);

// By its name.
bool IsModelFile(const std::filesystem::path& path);

// Text as editors save it, as UTF-8: without a byte order mark, and converted if it is UTF-16.
std::string DecodeText(std::string bytes);

void AppendUtf8(char32_t code_point, std::string& text);

}  // namespace posecast
