// Caches for the clips that a client downloads.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "posecast/wire/frame.h"

namespace posecast {

// Keeps the bytes of clips by their ids. This class keeps them in memory, and a subclass may keep them anywhere. One
// thread at a time may use a cache.
class ClipCache {
 public:
  virtual ~ClipCache() = default;

  // Returns the clip's bytes, or an empty string if the cache lacks them. The caller checks them against `id`.
  virtual std::string Read(uint64_t id) { return clips_.contains(id) ? clips_[id] : ""; }
  virtual void Write(uint64_t id, const std::string& bytes) { clips_[id] = bytes; }

 private:
  std::map<uint64_t, std::string> clips_;
};

// Returns a cache that keeps clips as files in `folder`, or in memory if `folder` is empty. A folder that cannot be
// written is ignored. Several processes may share the folder.
std::shared_ptr<ClipCache> OpenClipCache(std::filesystem::path folder);

// Wraps `source` in the cache of OpenClipCache(folder), so that it is asked only for clips that are not cached yet. A
// damaged file is fetched again. One thread at a time may use the result.
ClipSource Cached(ClipSource source, std::filesystem::path folder);

}  // namespace posecast
