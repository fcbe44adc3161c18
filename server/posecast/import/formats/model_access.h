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

// The folders from which a model may read its buffers and textures. Each path is canonical, or empty.
struct ModelAccess {
  // Returns the limits for a file that is opened by itself, and not as part of a folder. Its asset folder is the
  // working folder if the file is under that, and otherwise the file's own.
  static ModelAccess Around(const std::filesystem::path& file);

  // Returns the limits to use for `model`: these limits, or Around(model) if there is no sandbox and `model` is outside
  // the asset folder.
  ModelAccess For(const std::filesystem::path& model) const;

  std::filesystem::path asset_folder;  // A model may name files outside its own folder if they are in this folder.
  std::filesystem::path sandbox;       // If this is set, nothing outside it is read, even through a link.
};

// Finds and reads the buffers and textures of one model.
struct ModelFolder {
  // Resolves `name` relative to the model's folder. Returns nothing if `name` is absolute, or if the file is outside
  // both the model's folder and the asset folder.
  std::optional<std::filesystem::path> PathOf(std::string name) const;
  // Reads a file that PathOf has returned, unless it is outside the sandbox.
  absl::StatusOr<std::string> Read(const std::filesystem::path& file) const;

  std::filesystem::path path;  // The folder that holds the model.
  ModelAccess access;
};

}  // namespace posecast
