// Parses a glTF file and loads its buffers and images. The rest of the glTF reader works from the resulting Document.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <fmt/core.h>
#include <tiny_gltf.h>

#include "posecast/import/formats/model_access.h"
#include "posecast/import/text.h"

namespace posecast::gltf {

// A file's structure and its buffers. tinygltf checks no index or size, so code must check each before using it.
struct Document : tinygltf::Model {
  std::vector<std::string> bytes;  // The contents of each buffer. The inherited `buffers` is empty.
  // The image file of each of the file's `textures`. A missing image is null, which is not an error, since animation
  // does not need it.
  std::vector<std::shared_ptr<const std::string>> texture_files;
  std::vector<std::filesystem::path> other_files;  // The files that the document names, even if missing.
  std::vector<std::string> warnings;
  bool has_pointer_channels = false;  // Whether a channel reached its node through KHR_animation_pointer.
  bool is_vrm_0 = false;              // Whether the file is VRM 0.x, whose characters face -Z.
  // VRM's names for the parts of a humanoid, such as "leftHand", by the index of each part's node.
  std::map<int, std::string> humanoid_bones;
};

// Parses the bytes of a .gltf or .glb file, reads the files that it names from `folder`, and decompresses its data.
absl::StatusOr<Document> ReadDocument(std::string bytes, const ModelFolder& folder);

// Returns the name of a node, which is node_INDEX if the file gives none.
inline std::string NameOfNode(const Document& document, size_t node) {
  return document.nodes[node].name.empty() ? fmt::format("node_{}", node) : AsUtf8(document.nodes[node].name);
}

// Fails unless `index` is in `things`, with an error such as "skin 0 names node 99, but the file has 3".
template <typename Thing>
absl::Status CheckIndex(std::string_view owner, std::string_view kind, int index, const std::vector<Thing>& things) {
  if (index >= 0 && index < std::ssize(things)) return absl::OkStatus();
  return Invalid("{} names {} {}, but the file has {}", owner, kind, index, things.size());
}

}  // namespace posecast::gltf
