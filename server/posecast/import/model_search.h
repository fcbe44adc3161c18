// Lists model files, and expands the wildcards in a rig file's `animations`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

namespace posecast {

// Returns the model files that a pattern names, sorted. The pattern is relative to the folder of `from_file`. `*`
// stands for any characters and `?` for one, in any letter case, and a part that is `**` for any folders. Wildcards
// match nothing hidden, and search only the folders that `may_list` allows. A path without wildcards is returned
// whether or not it exists.
std::vector<std::filesystem::path> FindModels(const std::filesystem::path& from_file, std::string pattern,
                                              absl::FunctionRef<bool(const std::filesystem::path& folder)> may_list);

// Returns the subfolders and the model files of a folder that are not hidden, sorted.
std::vector<std::filesystem::path> ListModels(const std::filesystem::path& folder);

}  // namespace posecast
