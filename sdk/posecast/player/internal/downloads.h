// The files that a player fetches within its stream.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/playback/clip_cache.h"
#include "posecast/wire/download.h"

namespace posecast::v1 {
class FileChunk;
class SubscribeRequest;
}  // namespace posecast::v1

namespace posecast::internal {

// Follows each file from when it is wanted until it is collected: through the cache, a request, and its chunks.
class Downloads {
 public:
  explicit Downloads(std::shared_ptr<ClipCache> cache) : cache_(std::move(cache)) {}

  // Any thread may call these.

  // Starts a download, unless that file is on its way or has arrived.
  void Start(DownloadId file);
  // Hands over the file, or the error of its download, if either has arrived. Otherwise calls Start().
  absl::StatusOr<std::optional<std::string>> Fetch(DownloadId file);
  // Returns whether there are files that have yet to be requested.
  bool has_requests() const;
  // Returns the total size of the clips that have come from the server.
  uint64_t clip_bytes() const;

  // Only the connection's thread may call the rest, since the cache may be slow.

  // Looks for the wanted clips in the cache.
  void ReadCache();
  // Adds to `out` the wanted files that the cache lacks.
  void WriteRequest(v1::SubscribeRequest& out);
  // Adds a piece of a file. Fails if the file was not requested, is too large or is damaged.
  absl::Status Add(const v1::FileChunk& chunk);
  // Fails all the downloads that have not been requested yet.
  void RefuseUnrequested(const absl::Status& why);
  // Prepares for a new connection. Meshes are requested again. Clips and graphs are forgotten, since a server can send
  // those only once its stream has named them.
  void Restart();

 private:
  const std::shared_ptr<ClipCache> cache_;

  mutable std::mutex mutex_;                     // Guards all that follows.
  std::set<DownloadId> uncached_;                // The wanted files that are known not to be in the cache.
  std::set<uint64_t> unchecked_clips_;           // The wanted clips that have not been looked for in the cache.
  std::map<DownloadId, std::string> requested_;  // Each requested file's pieces so far.
  std::map<DownloadId, absl::StatusOr<std::string>> arrived_;
  uint64_t clip_bytes_ = 0;
};

}  // namespace posecast::internal
