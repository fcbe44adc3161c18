#include "posecast/playback/clip_cache.h"

#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include <absl/strings/str_cat.h>

#include "posecast/wire/hash.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

std::string ReadCached(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

// Whole or not at all.
void WriteCached(const std::filesystem::path& file, const std::string& bytes) {
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  const std::filesystem::path draft = file.string() + '.' + std::to_string(std::random_device()());
  std::ofstream out(draft, std::ios::binary);
  out << bytes;
  out.close();
  if (out) std::filesystem::rename(draft, file, error);
  std::filesystem::remove(draft, error);
}

}  // namespace

ClipSource Cached(ClipSource source, std::filesystem::path folder) {
  return [fetch = std::move(source), place = std::move(folder),
          kept = std::make_shared<std::map<uint64_t, std::string>>()](uint64_t id) -> absl::StatusOr<std::string> {
    std::string& bytes = (*kept)[id];
    const std::filesystem::path file = place / absl::StrCat(absl::Hex(id, absl::kZeroPad16), ".clip");
    if (bytes.empty() && !place.empty()) bytes = ReadCached(file);
    if (!bytes.empty() && Hash(bytes) == id) return bytes;
    POSECAST_ASSIGN(bytes, fetch(id));
    if (!place.empty() && Hash(bytes) == id) WriteCached(file, bytes);
    return bytes;
  };
}

}  // namespace posecast
