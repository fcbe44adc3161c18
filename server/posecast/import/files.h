// Reading users' files within limits, and working with the paths that they give.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace posecast {

inline constexpr uintmax_t kMaxModelBytes = uintmax_t{1} << 30;
inline constexpr uintmax_t kMaxJsonBytes = uintmax_t{16} << 20;

inline constexpr std::string_view kGraphSuffix = ".graph.json";
inline constexpr std::string_view kRigSuffix = ".rig.json";
inline constexpr std::string_view kPackSuffix = ".pack";

// Returns the path that UTF-8 text names. Use it for any name that need not be ASCII, since on Windows a path's own
// constructor reads text in a legacy encoding. There, bytes that are not UTF-8 become U+FFFD.
std::filesystem::path Utf8Path(std::string_view text);

// Returns a file's bytes. A failure says what is wrong without naming the file, such as "the file is empty".
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, uintmax_t most_bytes);

// Resolves `path`, as written inside `from_file`, relative to that file's folder. Accepts either kind of slash.
std::filesystem::path ResolvePath(const std::filesystem::path& from_file, std::string path);

// Returns whether `path` is `canonical_folder` or is under it, once links are followed. `path` need not exist.
bool IsInside(const std::filesystem::path& path, const std::filesystem::path& canonical_folder);

// Returns whether the file's name ends in `suffix`, in any letter case.
bool HasSuffix(const std::filesystem::path& path, std::string_view suffix);

// Returns `path` as the name of a graph or a rig: with forward slashes, and without its suffix. So "a/hero.rig.json"
// and "a/hero.glb" both give "a/hero".
std::string AssetNameOf(const std::filesystem::path& path);

// Returns whether the file's name has the suffix of a model format.
bool IsModelFile(const std::filesystem::path& path);

}  // namespace posecast
