#include "posecast/import/files.h"

#include <algorithm>
#include <array>
#include <fstream>

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "posecast/diagnostics/utf8.h"

namespace posecast {

std::filesystem::path Utf8Path(std::string_view text) {
#ifdef _WIN32
  std::u8string valid;
  while (!text.empty()) {
    const size_t length = Utf8Length(text);
    valid += length > 0 ? std::u8string(text.begin(), text.begin() + length) : u8"\uFFFD";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return valid;
#else
  return text;
#endif
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, uintmax_t most_bytes) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) return absl::NotFoundError("there is no such file");
  if (std::filesystem::is_directory(status)) return absl::InvalidArgumentError("it is a folder, not a file");
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return absl::InvalidArgumentError("the file cannot be read: " + error.message());
  if (size == 0) return absl::InvalidArgumentError("the file is empty");
  if (size > most_bytes) {
    return absl::InvalidArgumentError(fmt::format("the file is larger than the limit of {} MiB", most_bytes >> 20));
  }

  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    return absl::PermissionDeniedError("the file cannot be read; check its permissions");
  }
  if (bytes.starts_with("version https://git-lfs")) {
    return absl::InvalidArgumentError("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  return bytes;
}

std::filesystem::path ResolvePath(const std::filesystem::path& from_file, std::string path) {
  std::ranges::replace(path, '\\', '/');
  const std::filesystem::path joined = from_file.parent_path() / Utf8Path(path);
  // The path without ".." reads better in messages, but after a symbolic link it can name another file.
  const std::filesystem::path tidy = joined.lexically_normal();
  std::error_code error;
  return std::filesystem::weakly_canonical(joined, error) == std::filesystem::weakly_canonical(tidy, error) ? tidy
                                                                                                            : joined;
}

bool IsInside(const std::filesystem::path& path, const std::filesystem::path& canonical_folder) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  return !error && std::ranges::mismatch(canonical_folder, real).in1 == canonical_folder.end();
}

bool HasSuffix(const std::filesystem::path& path, std::string_view suffix) {
  return absl::EndsWithIgnoreCase(path.filename().string(), std::string(suffix));
}

std::string AssetNameOf(const std::filesystem::path& path) {
  std::filesystem::path name = std::filesystem::path(path).replace_extension();
  if (HasSuffix(path, kGraphSuffix) || HasSuffix(path, kRigSuffix)) name.replace_extension();
  return name.generic_string();
}

bool IsModelFile(const std::filesystem::path& path) {
  constexpr auto kSuffixes = std::to_array<std::string_view>({".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".bvh"});
  return std::ranges::any_of(kSuffixes, [&](std::string_view suffix) { return HasSuffix(path, suffix); });
}

}  // namespace posecast
