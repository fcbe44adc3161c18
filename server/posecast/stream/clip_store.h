// The server's store of the clips that clients of recipe streams download.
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

// Holds the serialized clips that recipe streams refer to, by id. Several worlds may share one, and any thread may use
// it.
class ClipStore {
 public:
  // Adds a clip, and returns its id, which is a hash of its bytes. The store keeps those bytes at least as long as the
  // clip lives.
  uint64_t Add(const std::shared_ptr<const Clip>& clip, const Skeleton& skeleton);
  // These two return a clip's bytes, shared or as a copy. They fail if no stored clip has the id `id`.
  absl::StatusOr<std::shared_ptr<const std::string>> FindShared(uint64_t id) const;
  absl::StatusOr<std::string> Find(uint64_t id) const;
  // Returns the bytes of several clips, in the same order. Use it to implement a client's ClipSource.
  absl::StatusOr<std::vector<std::string>> FindAll(std::span<const uint64_t> ids) const;

 private:
  // The cached id of a clip that has been serialized already. It is stale once `clip` has expired.
  struct Added {
    std::weak_ptr<const Clip> clip;
    uint64_t id = 0;
  };

  // Drops the bytes of the clips that have been destroyed.
  void RemoveUnused();

  mutable std::mutex mutex_;
  std::map<const Clip*, Added> added_;
  std::map<uint64_t, std::shared_ptr<const std::string>> bytes_;  // The serialized clips, by id.
  size_t next_cleanup_size_ = 0;  // The size of either map at which RemoveUnused next runs.
};

}  // namespace posecast
