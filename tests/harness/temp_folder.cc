#include "harness/temp_folder.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include <absl/strings/str_replace.h>

namespace posecast::test {

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "posecast-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::Write(const std::string& name, std::string_view bytes) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string TempFolder::Relative(std::string_view text) const {
  return absl::StrReplaceAll(std::string(text), {{path_.string() + '/', ""}});
}

}  // namespace posecast::test
