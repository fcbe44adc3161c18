#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace posecast::test {

// A folder of one test's own, which is removed with it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  // Returns the file's path.
  std::string Write(const std::string& name, std::string_view bytes) const;
  // The text with this folder taken out of every path in it.
  std::string Relative(std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace posecast::test
