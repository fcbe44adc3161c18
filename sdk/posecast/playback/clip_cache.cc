#include "posecast/playback/clip_cache.h"

#include <map>

#include <absl/strings/str_cat.h>

#include "posecast/base/files.h"
#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// Keeps the bytes of clips by their ids, as files in `folder`, or in memory if that is empty.
struct ClipCache {
  std::filesystem::path FileOf(uint64_t id) const {
    return folder / absl::StrCat(absl::Hex(id, absl::kZeroPad16), ".clip");
  }

  // Returns the clip's bytes, or an empty string if the cache has no intact copy.
  std::string Read(uint64_t id) {
    std::string bytes = folder.empty() ? in_memory[id] : ReadWhole(FileOf(id)).value_or("");
    if (Hash(bytes) != id) bytes.clear();
    return bytes;
  }

  // Stores a clip. A file is written only if `bytes` hash to `id`, and a failure to write it is ignored.
  void Write(uint64_t id, const std::string& bytes) {
    if (folder.empty()) {
      in_memory[id] = bytes;
    } else if (Hash(bytes) == id) {
      std::error_code ignored;
      std::filesystem::create_directories(folder, ignored);
      WriteAtomically(FileOf(id), bytes).IgnoreError();
    }
  }

  std::filesystem::path folder;
  std::map<uint64_t, std::string> in_memory;
};

}  // namespace

ClipSource Cached(ClipSource source, std::filesystem::path folder) {
  return [fetch = std::move(source), cache = std::make_shared<ClipCache>(ClipCache{std::move(folder)})](
             std::span<const uint64_t> ids) -> absl::StatusOr<std::vector<std::string>> {
    std::vector<std::string> clips(ids.size());
    std::vector<uint64_t> missing;
    for (size_t i = 0; i < ids.size(); ++i) {
      clips[i] = cache->Read(ids[i]);
      if (clips[i].empty()) missing.push_back(ids[i]);
    }
    if (missing.empty()) return clips;
    POSECAST_ASSIGN(std::vector<std::string> fetched, fetch(missing));
    for (size_t i = 0, next = 0; i < ids.size() && next < fetched.size(); ++i) {
      if (clips[i].empty()) cache->Write(ids[i], clips[i] = std::move(fetched[next++]));
    }
    return clips;
  };
}

}  // namespace posecast
