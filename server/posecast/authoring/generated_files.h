// Writes the files that `posecast init` and `posecast convert` generate for the user to edit, and formats their names,
// paths and strings.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace posecast::authoring {

// The text of each generated file, by the file's name.
using GeneratedFiles = std::map<std::string, std::string>;

// Writes all the files into `folder`, or none of them. It fails rather than overwrite a file.
absl::Status WriteGeneratedFiles(const GeneratedFiles& files, const std::filesystem::path& folder);

// Returns the path of `file` relative to `folder`, with forward slashes.
std::string RelativePath(const std::filesystem::path& folder, const std::filesystem::path& file);
// Sanitizes `name` so that it is valid for both a file and a graph: at most 100 characters, with '_' for each one that
// is not allowed.
std::string SafeFileName(std::string name);
// Returns the text as a JSON string, with its quotes.
std::string JsonString(std::string_view text);

}  // namespace posecast::authoring
