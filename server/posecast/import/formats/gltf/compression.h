// The extensions that compress a file's buffers.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <nlohmann/json_fwd.hpp>

namespace posecast::gltf {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr std::array<const char*, 2> kMeshopt = {"EXT_meshopt_compression", "KHR_meshopt_compression"};

// Whether it only stands for where meshopt's data would be once it is decoded.
bool IsStandIn(const nlohmann::json& buffer);

// Decodes into more buffers, and points the file's views and accessors at those. It throws for JSON of the wrong shape.
absl::Status Decompress(nlohmann::json& json, std::vector<std::string>& buffers);

}  // namespace posecast::gltf
