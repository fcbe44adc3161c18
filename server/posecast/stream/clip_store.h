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
  // Returns its id, which is a hash of its bytes. The store keeps those bytes at least as long as the clip lives.
  uint64_t Add(const std::shared_ptr<const Clip>& clip, const Skeleton& skeleton);
  // The same as Find, without a copy.
  absl::StatusOr<std::shared_ptr<const std::string>> Share(uint64_t id) const;
  absl::StatusOr<std::string> Find(uint64_t id) const;
  // As a ClipSource does.
  absl::StatusOr<std::vector<std::string>> FindAll(std::span<const uint64_t> ids) const;

 private:
  struct Added {
    std::weak_ptr<const Clip> clip;
    uint64_t id = 0;
  };

  void RemoveUnused();

  mutable std::mutex mutex_;
  std::map<const Clip*, Added> added_;
  std::map<uint64_t, std::shared_ptr<const std::string>> bytes_;
  size_t next_tidy_ = 0;  // When `added_` has grown to this size.
};

}  // namespace posecast
