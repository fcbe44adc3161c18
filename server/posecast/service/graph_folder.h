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

// The files at any depth under `folder` whose names end in `suffix`, sorted. Hidden files and folders,
// and links to folders, are left out.
std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& folder, std::string_view suffix,
                                             Diagnostics& diagnostics);

// False after errors. `named_at` is where a file that cannot be opened is reported, if another file named it.
bool AddGraphFile(graph::Catalog& catalog, const std::string& name, const std::filesystem::path& path, Loader& loader,
                  Diagnostics& diagnostics, const Source& named_at = {});

// Every graph under the folder, named by its path there without the suffix. Null after errors.
std::shared_ptr<graph::Catalog> LoadGraphFolder(const std::filesystem::path& folder, Diagnostics& diagnostics);

}  // namespace posecast
