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
  // Writes a file at the relative path `name`, making folders as needed. Returns the file's whole path.
  std::string Write(const std::string& name, std::string_view bytes) const;
  // Returns the text with this folder taken off the front of every path in it, so that a message can be compared.
  std::string Relative(std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace posecast::test
