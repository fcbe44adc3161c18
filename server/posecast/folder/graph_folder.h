#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "posecast/graph/catalog.h"
#include "posecast/import/loader.h"

namespace posecast {

inline constexpr std::string_view kGraphSuffix = ".graph.json";
inline constexpr std::string_view kRigSuffix = ".rig.json";

// Where a graph, a rig or a model will do, any JSON file that is not named as a rig is taken for a graph.
bool IsGraphFile(const std::filesystem::path& path);

// The files at any depth under `folder` whose names end in `suffix`, sorted. Hidden files and folders,
// and links to folders, are left out.
std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& folder, std::string_view suffix,
                                             Diagnostics& diagnostics);

// False after errors. `named_at` is where a file that cannot be opened is reported, if another file named it.
bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at = {});

// What a server offers: every graph and rig under a folder, named by its path there without the suffix, and the graphs
// that clients add to those.
class GraphFolder {
 public:
  static constexpr size_t kMaxAddedGraphs = 4096;
  static constexpr size_t kMaxAddedBytes = size_t{256} << 20;

  // Null after errors. Given a NAME.graph.json, it has only that one of its folder.
  static std::shared_ptr<GraphFolder> Load(const std::filesystem::path& path, Diagnostics& diagnostics);

  const std::shared_ptr<graph::Catalog>& catalog() const { return catalog_; }

  // Compiles the text as if it were the file NAME.graph.json here, and returns its warnings. It opens no file. One
  // thread at a time may call it.
  absl::StatusOr<std::vector<std::string>> Add(const std::string& name, const std::string& json);

 private:
  std::filesystem::path path_;
  Loader loader_;
  std::shared_ptr<graph::Catalog> catalog_ = std::make_shared<graph::Catalog>();
  std::map<std::string, std::string> added_;  // Their texts, so that a call which is tried again succeeds again.
  size_t added_bytes_ = 0;
};

}  // namespace posecast
