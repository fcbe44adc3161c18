// Decodes the glTF extensions that compress a file's buffers: Draco and meshopt.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <nlohmann/json_fwd.hpp>

namespace posecast::gltf {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr std::array<const char*, 2> kMeshopt = {"EXT_meshopt_compression", "KHR_meshopt_compression"};

// Whether the buffer is only a placeholder for meshopt's data once that is decoded, and so need not be read.
bool IsMeshoptFallback(const nlohmann::json& buffer);

// Decodes all compressed data into new entries of `buffers`, and points the file's views and accessors at the new
// entries. It throws nlohmann::json::exception for JSON of the wrong shape.
absl::Status Decompress(nlohmann::json& json, std::vector<std::string>& buffers);

}  // namespace posecast::gltf
