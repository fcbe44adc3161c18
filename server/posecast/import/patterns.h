#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace posecast {

struct Matches {
  std::vector<std::filesystem::path> files;    // Sorted.
  std::vector<std::filesystem::path> folders;  // That were listed to find them.
};

// The models that a pattern names, from the folder of `from_file`. `*` and `?` stand for any characters and one, in any
// letter case, and a part that is `**` for any folders. They match nothing hidden. A plain path is given as it is.
Matches FindModels(const std::filesystem::path& from_file, std::string pattern);

// The folders and models in a folder that are not hidden, sorted.
std::vector<std::filesystem::path> ListModels(const std::filesystem::path& folder);

}  // namespace posecast
