// Temporary folders for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace posecast::test {

// A new temporary folder, which is removed with all that it holds when this object is destroyed.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  // Writes a file at the relative path `name`, making folders as needed. Returns the file's full path.
  std::string Write(const std::string& name, std::string_view bytes) const;
  // Returns `text` with every path in it made relative to this folder, so that a test can compare messages.
  std::string Relative(std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace posecast::test
