// Loads a folder of graphs and rigs, or a pack, as the catalog that worlds spawn their characters from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/catalog.h"

namespace posecast {

class EditionStore;

// The compiled graphs and rigs of an asset folder, plus the graphs that clients add at run time. Each is named by its
// path relative to the folder, without the suffix. The files as they were at one moment are an edition, and each reload
// makes a new one. It is thread-safe.
class GraphFolder {
 public:
  // The limits on the number of graphs that Add takes, and on the size of all their texts together.
  static constexpr size_t kMaxAddedGraphs = 4096;
  static constexpr size_t kMaxAddedBytes = size_t{256} << 20;

  // Loads and compiles the folder at `path`. `path` may instead be a pack, or a single graph, rig or model. On failure,
  // the status's message has a line for each error.
  static absl::StatusOr<std::shared_ptr<GraphFolder>> Load(const std::filesystem::path& path);
  // Does the same, but reports errors and warnings to `diagnostics`. Returns null after errors.
  static std::shared_ptr<GraphFolder> Load(const std::filesystem::path& path, Diagnostics& diagnostics);

  // Returns the catalog of the newest edition, for World::Create.
  std::shared_ptr<graph::Catalog> catalog() const;
  // Returns the bytes of a pack of the newest edition, without the graphs that were added.
  absl::StatusOr<std::string> Cook() const;

  // Compiles `json` as if it were the file NAME.graph.json of the folder, and returns its warnings. It opens no file,
  // so the graph can refer only to rigs and graphs that are already loaded.
  absl::StatusOr<std::vector<std::string>> Add(const std::string& name, const std::string& json);

  // Makes a new edition from the files as they are now, for World::Reload, and returns what has changed. After errors,
  // it returns nothing and all stays as it was. Only one thread at a time may reload.
  std::optional<graph::Catalog::Changes> Reload(Diagnostics& diagnostics);
  // Polls the files for changes since the last load or reload, and returns nothing if there are none. Otherwise it
  // returns a hash that changes with each further edit, so that the caller can wait for the files to settle.
  std::optional<uint64_t> LookForChanges() const;

  // Returns the internal store of editions. This is for Posecast's own server and tools, and may change in any release.
  EditionStore& editions() const { return *store_; }

 private:
  explicit GraphFolder(std::shared_ptr<EditionStore> store) : store_(std::move(store)) {}

  const std::shared_ptr<EditionStore> store_;
};

}  // namespace posecast
