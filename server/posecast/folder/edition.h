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

// The one graph that a pack serves, or else its one rig, which `loader` can then open. Any other path is given as it
// is. Empty after errors.
std::filesystem::path CharacterIn(const std::filesystem::path& path, Loader& loader, Diagnostics& diagnostics);

// False after errors. `named_at` is where a file that cannot be opened is reported, if another file named it.
bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at = {});

// The assets of a folder or a pack, as they were at one moment.
struct Edition {
  // The rigs and graphs under a folder; or if it is a file, that.
  static std::vector<std::filesystem::path> FilesOf(const std::filesystem::path& path, Diagnostics& diagnostics);

  // False after errors.
  bool Load(const std::filesystem::path& path, Diagnostics& diagnostics);
  absl::StatusOr<std::string> Cook() const;

  Loader loader;
  std::shared_ptr<graph::Catalog> catalog = std::make_shared<graph::Catalog>();
  std::filesystem::path folder;  // Which a pack stands for.
  std::vector<std::filesystem::path> listed;
  std::vector<std::filesystem::path> served;
};

}  // namespace posecast
