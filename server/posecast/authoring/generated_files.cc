#include "posecast/authoring/generated_files.h"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "posecast/base/files.h"

namespace posecast::authoring {

absl::Status WriteGeneratedFiles(const GeneratedFiles& files, const std::filesystem::path& folder) {
  std::error_code error;
  for (const auto& [name, text] : files) {
    if (exists(folder / name, error))
      return absl::AlreadyExistsError(
          fmt::format("{} exists already; move it away, or choose another folder", (folder / name).string()));
  }
  create_directories(folder, error);
  if (error) return absl::FailedPreconditionError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
  for (const auto& [name, text] : files) {
    absl::Status status = WriteAtomically(folder / name, text);
    if (status.ok()) continue;
    for (const auto& [written, unused] : files) remove(folder / written, error);
    return status;
  }
  return absl::OkStatus();
}

std::string RelativePath(const std::filesystem::path& folder, const std::filesystem::path& file) {
  std::error_code error;
  // Only the links in the file's folder are followed, since the file's own name says what kind of file it is.
  const std::filesystem::path whole = absolute(file, error);
  return (proximate(whole.parent_path(), absolute(folder, error), error) / whole.filename())
      .lexically_normal()
      .generic_string();
}

std::string SafeFileName(std::string name) {
  constexpr size_t kLongest = 100;
  name.resize(std::min(name.size(), kLongest));
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  return name.empty() ? "character" : name;
}

std::string JsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace posecast::authoring
