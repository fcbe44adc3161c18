// Files that a command writes for its user to go on with.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace posecast::authoring {

// Their texts, by name.
using Drafts = std::map<std::string, std::string>;

// All of them or none, and over no file that is there.
absl::Status WriteDrafts(const Drafts& drafts, const std::filesystem::path& folder);

// How a file in `folder` names that one.
std::string PathFrom(const std::filesystem::path& folder, const std::filesystem::path& file);
// With '_' for what does not belong in the name of a file or a graph.
std::string PlainName(std::string name);
// With its quotes.
std::string JsonText(std::string_view text);

}  // namespace posecast::authoring
