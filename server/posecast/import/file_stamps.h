// Detects changes to files without reading them. A file's *stamp* is a hash of its metadata.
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

// Whether every file in `stamps` is unchanged, which means that StampOf() still gives the recorded stamp.
bool AreCurrent(const Stamps& stamps);

}  // namespace posecast
