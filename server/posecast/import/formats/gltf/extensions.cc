#include "posecast/import/formats/gltf/extensions.h"

#include <algorithm>
#include <array>
#include <set>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/gltf/compression.h"

namespace posecast::gltf {
namespace {

constexpr std::string_view kPointerExtension = "KHR_animation_pointer";
constexpr std::string_view kVrmConstraints = "VRMC_node_constraint";

// Whether the extension only describes looks, sound or metadata, and so cannot move a joint.
bool IsCosmetic(std::string_view extension) {
  // A name is a vendor's prefix and then a subject, and these subjects are cosmetic whoever the vendor is.
  constexpr auto kSubjects = std::to_array<std::string_view>({"audio",
                                                              "bim_data",
                                                              "blend",
                                                              "displaymapping",
                                                              "environment_map",
                                                              "gaussian_splatting",
                                                              "geometry_metadata",
                                                              "image_",
                                                              "instance_features",
                                                              "light",
                                                              "lod",
                                                              "materials_",
                                                              "mesh_features",
                                                              "mesh_gpu_instancing",
                                                              "mesh_manifold",
                                                              "mesh_primitive_",
                                                              "node_hoverability",
                                                              "node_selectability",
                                                              "node_visibility",
                                                              "packing_",
                                                              "primitive_outline",
                                                              "single_root",
                                                              "springBone",
                                                              "stk_metadata",
                                                              "structural_metadata",
                                                              "technique",
                                                              "texture_",
                                                              "xmp"});
  const std::string_view subject = extension.substr(extension.find('_') + 1);
  return std::ranges::any_of(kSubjects, [&](std::string_view each) { return subject.starts_with(each); });
}

// Whether a file that requires the extension can still be posed correctly.
bool IsUnderstood(std::string_view extension) {
  // Quantized meshes are ordinary accessors, and VRM only gives meanings to ordinary nodes and animations.
  constexpr auto kUnderstood =
      std::to_array<std::string_view>({kDraco, kMeshopt[0], kMeshopt[1], kPointerExtension, "KHR_mesh_quantization",
                                       "VRM", "VRMC_vrm", "VRMC_vrm_animation", kVrmConstraints});
  return std::ranges::find(kUnderstood, extension) != kUnderstood.end() || IsCosmetic(extension);
}

// Whether a JSON pointer refers to something that only changes looks. `path` is the pointer split at its slashes, such
// as "", "materials", "0", "emissiveFactor".
bool IsCosmeticPointer(std::span<const std::string> path) {
  if (path.size() < 3) return false;
  const auto extensions = std::ranges::find(path.first(path.size() - 1), "extensions");
  return path[1] == "materials" || path[1] == "cameras" || path[1] == "textures" ||
         (*extensions == "extensions" && extensions + 1 != path.end() && IsCosmetic(extensions[1]));
}

// Returns the humanoid map of any kind of VRM file. Version 0.x has a list of bones, and the others have an object.
std::map<int, std::string> ReadHumanoidBones(const nlohmann::json& json) {
  std::map<int, std::string> bones;
  for (const std::string extension : {"VRM", "VRMC_vrm", "VRMC_vrm_animation"}) {
    const nlohmann::json::json_pointer pointer("/extensions/" + extension + "/humanoid/humanBones");
    if (!json.contains(pointer)) continue;
    for (const auto& [key, bone] : json[pointer].items()) {
      if (!bone.contains("node") || !bone["node"].is_number_integer()) continue;
      const bool is_named = bone.contains("bone") && bone["bone"].is_string();
      bones.emplace(bone["node"].get<int>(), is_named ? bone["bone"].get<std::string>() : key);
    }
  }
  return bones;
}

}  // namespace

absl::Status CheckExtensions(const nlohmann::json& json, Document& document) {
  for (const std::string& name : json.value("extensionsRequired", std::vector<std::string>())) {
    if (!IsUnderstood(name))
      return Invalid("it requires the extension {}, which Posecast cannot read; export it without that", Quoted(name));
  }
  document.is_vrm_0 = json.contains("/extensions/VRM"_json_pointer);
  document.humanoid_bones = ReadHumanoidBones(json);
  if (!json.contains("nodes")) return absl::OkStatus();
  const auto is_constrained = [](const nlohmann::json& node) {
    return node.contains("extensions") && node["extensions"].contains(kVrmConstraints);
  };
  if (std::ranges::any_of(json["nodes"], is_constrained)) {
    document.warnings.push_back(
        fmt::format("its {} constraints are not followed; bake them into the clips", kVrmConstraints));
  }
  return absl::OkStatus();
}

void ResolvePointerChannels(nlohmann::json& json, Document& document) {
  std::set<std::string> left_out;
  for (nlohmann::json& animation : json["animations"]) {
    nlohmann::json kept = nlohmann::json::array();
    for (nlohmann::json& channel : animation["channels"]) {
      nlohmann::json& target = channel["target"];
      const bool has_pointer = target.contains("extensions") && target["extensions"].contains(kPointerExtension);
      if (has_pointer && (!target.contains("node") || target["path"] == "pointer")) {
        const std::string pointer = target["extensions"][kPointerExtension].value("pointer", "");
        const std::vector<std::string> path = absl::StrSplit(pointer, '/');
        int node = 0;
        if (path.size() == 4 && path[0].empty() && path[1] == "nodes" && absl::SimpleAtoi(path[2], &node) &&
            (path[3] == "translation" || path[3] == "rotation" || path[3] == "scale" || path[3] == "weights")) {
          target = {{"node", node}, {"path", path[3]}};
          document.has_pointer_channels = true;
        } else if (!IsCosmeticPointer(path)) {
          left_out.insert(Quoted(pointer));
        }
      } else if (!target.contains("node") && target.contains("extensions")) {
        for (const auto& extension : target["extensions"].items()) {
          if (!IsCosmetic(extension.key())) left_out.insert(Quoted(extension.key()));
        }
      }
      if (target.contains("node")) kept.push_back(std::move(channel));
    }
    animation["channels"] = std::move(kept);
  }
  if (left_out.empty()) return;
  document.warnings.push_back(
      fmt::format("only a pointer to a node's translation, rotation, scale or weights is played, so the channels of {} "
                  "are left out",
                  JoinFirstFew(std::vector(left_out.begin(), left_out.end()), ", ")));
}

}  // namespace posecast::gltf
