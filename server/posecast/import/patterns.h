#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

namespace posecast {

// The models that a pattern names, from the folder of `from_file`. `*` and `?` stand for any characters and one, in any
// letter case, and a part that is `**` for any folders. They match nothing hidden. A plain path is given as it is.
// They come sorted.
std::vector<std::filesystem::path> FindModels(const std::filesystem::path& from_file, std::string pattern,
                                              absl::FunctionRef<bool(const std::filesystem::path& folder)> may_list);

// The folders and models in a folder that are not hidden, sorted.
std::vector<std::filesystem::path> ListModels(const std::filesystem::path& folder);

}  // namespace posecast
