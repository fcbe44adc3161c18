// What the readers of model files share.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>
#include <fmt/core.h>

#include "posecast/wire/rig_info.h"

namespace posecast {

inline constexpr size_t kMaxVertices = 4'000'000;

template <typename... Arguments>
absl::Status Invalid(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Names are optional, and need not be unique. An unnamed thing is KIND_INDEX, and a repeated name NAME_INDEX. Bytes
// that are not UTF-8 are taken for Latin-1.
std::string UniqueName(std::string_view name, std::string_view kind, size_t index, std::set<std::string>& taken);

// Joins the first few of `all` for a message, and says how many more there are.
std::string SomeOf(std::span<const std::string> all, std::string_view between);

// The whole of `text`, whatever the locale. It may be infinite or not a number.
std::optional<double> ParseNumber(std::string_view text);

// About X, Y or Z, with the same bits on every machine.
glm::dquat RotationAbout(int axis, double degrees);

// Refuses a file outside `fence`, even through a link. That is a canonical folder, or empty to allow any file.
absl::Status CheckFence(const std::filesystem::path& file, const std::filesystem::path& fence);

// Limits on the other files that a model may name. Each is a canonical folder, or empty.
struct ModelAccess {
  // Returns the limits for a file that is opened by itself, and not as part of a folder. Its asset folder is the
  // working folder if the file is under that, and otherwise the file's own.
  static ModelAccess Around(const std::filesystem::path& file);

  // Returns the limits for one model. A model that a rig names outside the asset folder is opened by itself.
  ModelAccess For(const std::filesystem::path& model) const;

  std::filesystem::path asset_folder;  // A name may leave the model's own folder if it stays inside this one.
  std::filesystem::path fence;         // As for CheckFence.
};

// Where a model's buffers and textures are.
struct ModelFolder {
  // Returns nothing for a name that leads out of both the model's folder and the asset folder, so that a model cannot
  // read other files.
  std::optional<std::filesystem::path> PathOf(std::string name) const;
  absl::StatusOr<std::string> Read(const std::filesystem::path& file) const;

  std::filesystem::path path;
  ModelAccess access;
};

// Textures go to every client, so a model must not be able to pass off another file as one.
bool IsPicture(std::string_view bytes);
uint32_t UseTexture(const std::string& file, Mesh& mesh);

// Keeps a vertex's four heaviest.
void AddInfluence(uint32_t binding, float weight, Vertex& vertex);
// Makes weights sum to 1 and normals units. Those that are missing come from the faces.
void FinishVertices(MeshPart& part);

}  // namespace posecast
