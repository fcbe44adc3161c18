#include "posecast/import/files.h"

#include <algorithm>
#include <array>
#include <fstream>

#include <absl/strings/match.h>
#include <fmt/core.h>

namespace posecast {
namespace {

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0;
    return static_cast<uint8_t>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code_point = unit(at);
    if (code_point >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(code_point, text);
  }
  return text;
}

}  // namespace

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
  const std::filesystem::path joined = from_file.parent_path() / path;
  // The tidy form reads better in messages, but past a symbolic link ".." can lead it elsewhere.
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

bool IsModelFile(const std::filesystem::path& path) {
  constexpr auto kSuffixes = std::to_array<std::string_view>({".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".bvh"});
  return std::ranges::any_of(kSuffixes, [&](std::string_view suffix) { return HasSuffix(path, suffix); });
}

std::string DecodeText(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = FromUtf16(bytes, bytes[0] == '\xfe');
  } else if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    // Without a mark, UTF-16 shows in the first character, which in JSON is always ASCII.
    bytes = FromUtf16(bytes, bytes[0] == 0);
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

void AppendUtf8(char32_t code_point, std::string& text) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  int rest = code_point < 0x800 ? 1 : (code_point < 0x10000 ? 2 : 3);
  text += static_cast<char>(0xff80 >> rest | code_point >> (6 * rest));
  while (rest-- > 0) text += static_cast<char>(0x80 | (code_point >> (6 * rest) & 0x3f));
}

}  // namespace posecast
