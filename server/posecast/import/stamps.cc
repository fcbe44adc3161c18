#include "posecast/import/stamps.h"

#include <algorithm>

#include "posecast/base/hash.h"
#include "posecast/import/patterns.h"

namespace posecast {

uint64_t StampOf(const std::filesystem::path& path) {
  Digest digest;
  std::error_code error;
  if (path.empty() || is_directory(path, error)) {
    for (const std::filesystem::path& entry : ListModels(path)) digest.AddText(entry.string());
    return digest.value();
  }
  // Where it leads too, since Kubernetes changes a file by turning a link.
  return digest.Add(last_write_time(path, error).time_since_epoch().count())
      .Add(file_size(path, error))
      .AddText(canonical(path, error).string())
      .value();
}

bool AreCurrent(const Stamps& stamps) {
  return std::ranges::all_of(stamps, [](const auto& entry) { return StampOf(entry.first) == entry.second; });
}

}  // namespace posecast
