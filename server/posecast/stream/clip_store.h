#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/pose/clip.h"

namespace posecast {

// The clips that streams of recipes have named, as clients download them. Worlds may share one, on any thread.
class ClipStore {
 public:
  // Returns its id, which is a hash of its bytes. The clip must outlive the store.
  uint64_t Add(const Clip& clip, const Skeleton& skeleton);
  absl::StatusOr<std::string> Find(uint64_t id) const;

 private:
  mutable std::mutex mutex_;
  std::map<const Clip*, uint64_t> ids_;
  std::map<uint64_t, std::string> bytes_;
};

}  // namespace posecast
