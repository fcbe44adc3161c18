#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/pose/clip.h"

namespace posecast {

// The clips that streams of recipes have named, as clients download them. Worlds may share one, on any thread.
class ClipStore {
 public:
  // Returns its id, which is a hash of its bytes. The clip must outlive the store.
  uint64_t Add(const Clip& clip, const Skeleton& skeleton);
  absl::StatusOr<std::string> Find(uint64_t id) const;
  // As a ClipSource does.
  absl::StatusOr<std::vector<std::string>> FindAll(std::span<const uint64_t> ids) const;

 private:
  mutable std::mutex mutex_;
  std::map<const Clip*, uint64_t> ids_;
  std::map<uint64_t, std::string> bytes_;
};

}  // namespace posecast
