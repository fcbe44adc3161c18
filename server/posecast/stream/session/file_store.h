// The files that subscribers download: meshes, clips, and the graphs of the characters that they predict.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/stream/clip_store.h"
#include "posecast/wire/download.h"

namespace posecast {

namespace graph {
class Catalog;
}

// Serializes each mesh and graph once, however many clients ask for it. Any thread may use it.
class FileStore {
 public:
  // `clips` must outlive the store.
  explicit FileStore(ClipStore& clips) : clips_(clips) {}

  // Returns a file's bytes, or NOT_FOUND. Rigs and graphs are looked for in `catalog` and its other editions.
  absl::StatusOr<std::shared_ptr<const std::string>> Find(const graph::Catalog& catalog, DownloadId file);

 private:
  // A serialized mesh or graph. It is dropped once the rig or program that it was made from has been freed.
  struct Entry {
    std::weak_ptr<const void> source;
    std::shared_ptr<const std::string> bytes;
  };

  absl::StatusOr<Entry> Serialize(const graph::Catalog& catalog, DownloadId file);

  ClipStore& clips_;
  std::mutex mutex_;
  std::map<DownloadId, Entry> entries_;
};

}  // namespace posecast
