// Where tests find the files of the checkout and of the build that they belong to.
#pragma once

#include <filesystem>

namespace posecast {

// Returns the root of the checkout. CMake generates the definition.
const char* SourceFolderPath();

inline std::filesystem::path SourceFolder() { return SourceFolderPath(); }

// Returns the build folder that holds the running program's `bin`.
inline std::filesystem::path BuildFolder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

}  // namespace posecast
