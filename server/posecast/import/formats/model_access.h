// Decides which other files a model may name as its buffers and textures, so that a model cannot read arbitrary files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

namespace posecast {

// Fails if the file is outside `sandbox`, even through a link. `sandbox` is a canonical folder, or empty to allow any
// file.
absl::Status CheckInsideSandbox(const std::filesystem::path& file, const std::filesystem::path& sandbox);

// The limits on the other files that a model may name. Each is a canonical folder, or empty.
struct ModelAccess {
  // Returns the limits for a file that is opened by itself, and not as part of a folder. Its asset folder is the
  // working folder if the file is under that, and otherwise the file's own.
  static ModelAccess Around(const std::filesystem::path& file);

  // Returns the limits for one model. A model that a rig names outside the asset folder is opened by itself.
  ModelAccess For(const std::filesystem::path& model) const;

  std::filesystem::path asset_folder;  // A name may leave the model's own folder if it stays inside this one.
  std::filesystem::path sandbox;       // If this is set, nothing outside it is read, even through a link.
};

// Finds and reads the buffers and textures of one model.
struct ModelFolder {
  // Returns the path of a file that the model names, or nothing if the name leads out of both the model's folder and
  // the asset folder.
  std::optional<std::filesystem::path> PathOf(std::string name) const;
  // Reads a file that PathOf has returned, unless it is outside the sandbox.
  absl::StatusOr<std::string> Read(const std::filesystem::path& file) const;

  std::filesystem::path path;  // The folder that holds the model.
  ModelAccess access;
};

}  // namespace posecast
