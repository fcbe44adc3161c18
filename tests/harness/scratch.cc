#include "harness/scratch.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <absl/strings/str_replace.h>

namespace posecast::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "posecast-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::Write(const std::string& name, std::string_view bytes) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string Scratch::Relative(std::string_view text) const {
  return absl::StrReplaceAll(std::string(text), {{path_.string() + '/', ""}});
}

}  // namespace posecast::test
