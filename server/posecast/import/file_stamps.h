// Detects changes to files without reading them, by a hash of their metadata that is called a stamp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

namespace posecast {

// Returns a number that changes when the file changes, appears or is removed. A folder's stamp changes when its list of
// models and subfolders does.
uint64_t StampOf(const std::filesystem::path& path);

// The stamp that each file had when it was read.
using Stamps = std::map<std::filesystem::path, uint64_t>;

// Whether every file still has its stamp.
bool AreCurrent(const Stamps& stamps);

}  // namespace posecast
