// Lists model files, and expands the wildcards in a rig file's `animations`.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

namespace posecast {

// Returns whether `name` matches `pattern`, in any letter case. `*` stands for any characters, and `?` for one.
bool MatchesWildcards(std::string_view name, std::string_view pattern);

// Returns the model files that match the glob `pattern`, sorted. The pattern is relative to the folder of `from_file`.
// `*` matches any characters, `?` matches one, and the component `**` matches any depth of folders. Wildcards ignore
// case, skip hidden files, and search only the folders that `may_list` allows. A path without wildcards is returned
// whether or not it exists.
std::vector<std::filesystem::path> FindModels(const std::filesystem::path& from_file, std::string pattern,
                                              absl::FunctionRef<bool(const std::filesystem::path& folder)> may_list);

// Returns the subfolders and model files directly in `folder`, sorted. Skips names that start with a dot.
std::vector<std::filesystem::path> ListModels(const std::filesystem::path& folder);

}  // namespace posecast
