#include "posecast/import/formats/model_access.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/import/files.h"

namespace posecast {

ModelAccess ModelAccess::Around(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path own = weakly_canonical(absolute(file, error).parent_path(), error);
  const std::filesystem::path working = std::filesystem::current_path(error);
  // Services often run in the root of the file system, which is nobody's asset folder.
  return {working.has_relative_path() && IsInside(own, working) ? working : own};
}

ModelAccess ModelAccess::For(const std::filesystem::path& model) const {
  std::error_code error;
  const bool is_outside = !asset_folder.empty() && !IsInside(absolute(model, error).parent_path(), asset_folder);
  return is_outside && sandbox.empty() ? Around(model) : *this;
}

std::optional<std::filesystem::path> ModelFolder::PathOf(std::string name) const {
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path tidy = Utf8Path(name).lexically_normal();
  if (tidy.has_root_path() || tidy.empty()) return std::nullopt;
  std::filesystem::path file = path / tidy;
  if (*tidy.begin() != "..") return file;
  std::error_code error;
  if (access.asset_folder.empty() || !IsInside(absolute(file, error), access.asset_folder)) return std::nullopt;
  return file;
}

absl::StatusOr<std::string> ModelFolder::Read(const std::filesystem::path& file) const {
  POSECAST_TRY(CheckInsideSandbox(file, access.sandbox));
  return ReadFile(file, kMaxModelBytes);
}

absl::Status CheckInsideSandbox(const std::filesystem::path& file, const std::filesystem::path& sandbox) {
  if (sandbox.empty() || IsInside(file, sandbox)) return absl::OkStatus();
  return absl::PermissionDeniedError("it is outside the folder that is open; open one that holds both");
}

}  // namespace posecast
