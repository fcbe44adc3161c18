#include "posecast/playback/clip_cache.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "posecast/base/files.h"
#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// Keeps each clip in a file that is named after its id.
class FolderClipCache final : public ClipCache {
 public:
  explicit FolderClipCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::string Read(uint64_t id) override { return ReadWhole(FileOf(id)).value_or(""); }

  void Write(uint64_t id, const std::string& bytes) override {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    WriteAtomically(FileOf(id), bytes).IgnoreError();
  }

 private:
  std::filesystem::path FileOf(uint64_t id) const {
    return folder_ / absl::StrCat(absl::Hex(id, absl::kZeroPad16), ".clip");
  }

  std::filesystem::path folder_;
};

}  // namespace

std::shared_ptr<ClipCache> OpenClipCache(std::filesystem::path folder) {
  return folder.empty() ? std::make_shared<ClipCache>() : std::make_shared<FolderClipCache>(std::move(folder));
}

ClipSource Cached(ClipSource source, std::filesystem::path folder) {
  return [fetch = std::move(source), cache = OpenClipCache(std::move(folder))](
             std::span<const uint64_t> ids) -> absl::StatusOr<std::vector<std::string>> {
    std::vector<std::string> clips(ids.size());
    std::vector<uint64_t> missing;
    for (size_t i = 0; i < ids.size(); ++i) {
      clips[i] = cache->Read(ids[i]);
      if (Hash(clips[i]) != ids[i]) clips[i].clear();
      if (clips[i].empty()) missing.push_back(ids[i]);
    }
    if (missing.empty()) return clips;
    POSECAST_ASSIGN(std::vector<std::string> fetched, fetch(missing));
    for (size_t i = 0, next = 0; i < ids.size() && next < fetched.size(); ++i) {
      if (!clips[i].empty()) continue;
      clips[i] = std::move(fetched[next++]);
      if (Hash(clips[i]) == ids[i]) cache->Write(ids[i], clips[i]);
    }
    return clips;
  };
}

}  // namespace posecast
