#include "posecast/import/formats/reading.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/rig/portable_math.h"

namespace posecast {

std::string UniqueName(std::string_view name, std::string_view kind, size_t index, std::set<std::string>& taken) {
  std::string unique = name.empty() ? fmt::format("{}_{}", kind, index) : "";
  while (!name.empty()) {
    const size_t length = Utf8Length(name);
    if (length == 0) AppendUtf8(static_cast<uint8_t>(name.front()), unique);
    unique += name.substr(0, length);
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  while (!taken.insert(unique).second) unique += fmt::format("_{}", index);
  return unique;
}

std::string SomeOf(std::span<const std::string> all, std::string_view between) {
  constexpr size_t kMostListed = 6;
  const size_t listed = std::min(all.size(), kMostListed);
  return fmt::format("{}{}", fmt::join(all.first(listed), between),
                     all.size() > listed ? fmt::format(" and {} more", all.size() - listed) : "");
}

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  const bool is_tiny = text.find('-', 1) != std::string_view::npos;
  return error == std::errc::result_out_of_range && !is_tiny ? HUGE_VAL : number;
}

glm::dquat RotationAbout(int axis, double degrees) {
  const auto [sine, cosine] = portable::SinCos(glm::radians(degrees) / 2);
  glm::dvec3 vector(0.0);
  vector[axis] = sine;
  return {cosine, vector};
}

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
  return is_outside && fence.empty() ? Around(model) : *this;
}

std::optional<std::filesystem::path> ModelFolder::PathOf(std::string name) const {
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path tidy = std::filesystem::path(name).lexically_normal();
  if (tidy.has_root_path() || tidy.empty()) return std::nullopt;
  std::filesystem::path file = path / tidy;
  if (*tidy.begin() != "..") return file;
  std::error_code error;
  if (access.asset_folder.empty() || !IsInside(absolute(file, error), access.asset_folder)) return std::nullopt;
  return file;
}

absl::StatusOr<std::string> ModelFolder::Read(const std::filesystem::path& file) const {
  POSECAST_TRY(CheckFence(file, access.fence));
  return ReadFile(file, kMaxModelBytes);
}

absl::Status CheckFence(const std::filesystem::path& file, const std::filesystem::path& fence) {
  if (fence.empty() || IsInside(file, fence)) return absl::OkStatus();
  return absl::PermissionDeniedError("it is outside the folder that is open; open one that holds both");
}

bool IsPicture(std::string_view bytes) { return bytes.starts_with("\x89PNG") || bytes.starts_with("\xff\xd8\xff"); }

uint32_t UseTexture(const std::string& file, Mesh& mesh) {
  const size_t index = std::ranges::find(mesh.textures, file) - mesh.textures.begin();
  if (index == mesh.textures.size()) mesh.textures.push_back(file);
  return static_cast<uint32_t>(index);
}

void AddInfluence(uint32_t binding, float weight, Vertex& vertex) {
  int lightest = 0;
  for (int i = 1; i < 4; ++i) lightest = vertex.weights[i] < vertex.weights[lightest] ? i : lightest;
  if (!(weight > vertex.weights[lightest])) return;
  vertex.weights[lightest] = weight;
  vertex.bindings[lightest] = binding;
}

void FinishVertices(MeshPart& part) {
  std::vector<glm::vec3> faces(part.vertices.size(), glm::vec3(0.0f));
  for (size_t at = 0; at < part.indices.size(); at += 3) {
    const auto corner = [&](size_t i) { return part.vertices[part.indices[at + i]].position; };
    const glm::vec3 face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    for (size_t i = 0; i < 3; ++i) faces[part.indices[at + i]] += face;
  }
  for (size_t i = 0; i < faces.size(); ++i) {
    Vertex& vertex = part.vertices[i];
    const glm::vec3 normal = glm::length(vertex.normal) > 0 ? vertex.normal : faces[i];
    vertex.normal = glm::length(normal) > 0 ? glm::normalize(normal) : glm::vec3(0, 1, 0);
    const float sum = glm::dot(vertex.weights, glm::vec4(1.0f));
    vertex.weights = sum > 0 ? vertex.weights / sum : glm::vec4(1, 0, 0, 0);
  }
}

}  // namespace posecast
