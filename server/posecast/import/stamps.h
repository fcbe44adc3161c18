#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

namespace posecast {

// Changes when a file does, or appears or goes; and for a folder, when its models or folders do.
uint64_t StampOf(const std::filesystem::path& path);

// As each was when it was read.
using Stamps = std::map<std::filesystem::path, uint64_t>;

bool AreCurrent(const Stamps& stamps);

}  // namespace posecast
