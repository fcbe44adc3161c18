#include "posecast/import/file_stamps.h"

#include <algorithm>

#include "posecast/base/hash.h"
#include "posecast/import/model_search.h"

namespace posecast {

uint64_t StampOf(const std::filesystem::path& path) {
  Digest digest;
  std::error_code error;
  if (path.empty() || is_directory(path, error)) {
    for (const std::filesystem::path& entry : ListModels(path)) digest.AddText(entry.string());
    return digest.value();
  }
  // The stamp includes the canonical path, since Kubernetes changes a file by pointing a link elsewhere.
  return digest.Add(last_write_time(path, error).time_since_epoch().count())
      .Add(file_size(path, error))
      .AddText(canonical(path, error).string())
      .value();
}

bool AreCurrent(const Stamps& stamps) {
  return std::ranges::all_of(stamps, [](const auto& entry) { return StampOf(entry.first) == entry.second; });
}

}  // namespace posecast
