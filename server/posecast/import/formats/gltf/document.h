#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <fmt/core.h>
#include <tiny_gltf.h>

#include "posecast/import/formats/reading.h"

namespace posecast::gltf {

// A file's structure and its buffers. tinygltf checks no index or size, so whoever follows one must.
struct Document : tinygltf::Model {
  std::vector<std::string> bytes;  // In place of `buffers`.
  // For each of the file's `textures`, its image's file. Null if that is missing, since animation does not need it.
  std::vector<std::shared_ptr<const std::string>> texture_files;
  std::vector<std::filesystem::path> other_files;
  std::vector<std::string> warnings;
  bool has_pointer_channels = false;  // Whether a channel reached its node through KHR_animation_pointer.
  bool is_vrm_0 = false;
};

absl::StatusOr<Document> ReadDocument(std::string bytes, const ModelFolder& folder);

// "skin 0 names node 99, but the file has 3"
template <typename Thing>
absl::Status CheckIndex(std::string_view owner, std::string_view kind, int index, const std::vector<Thing>& things) {
  if (index >= 0 && index < std::ssize(things)) return absl::OkStatus();
  return Invalid("{} names {} {}, but the file has {}", owner, kind, index, things.size());
}

}  // namespace posecast::gltf
