#include "posecast/import/formats/gltf/morphs.h"

#include <algorithm>
#include <memory>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/gltf/accessors.h"
#include "posecast/import/formats/gltf/animations.h"
#include "posecast/import/formats/morph_building.h"
#include "posecast/rig/references.h"

namespace posecast::gltf {
namespace {

// Returns the name of one of a mesh's targets. glTF has no field for it, so exporters list the names in the `extras` of
// the mesh, or as VRM 0.x does, of its primitives.
std::string TargetName(const tinygltf::Mesh& mesh, size_t target) {
  for (const tinygltf::Value* extras : {&mesh.extras, &mesh.primitives.front().extras}) {
    if (!extras->Has("targetNames") || target >= extras->Get("targetNames").ArrayLen()) continue;
    const tinygltf::Value& name = extras->Get("targetNames").Get(static_cast<int>(target));
    if (name.IsString() && !name.Get<std::string>().empty()) return name.Get<std::string>();
  }
  return fmt::format("morph_{}", target);
}

// Returns the morph targets of a node's mesh, without their animation.
std::vector<MeshMorph> MorphsOfNode(const Document& document, size_t index) {
  const tinygltf::Node& node = document.nodes[index];
  if (node.mesh < 0 || node.mesh >= std::ssize(document.meshes)) return {};
  const tinygltf::Mesh& mesh = document.meshes[node.mesh];
  const std::vector<double>& weights = node.weights.empty() ? mesh.weights : node.weights;
  size_t count = 0;
  for (const tinygltf::Primitive& primitive : mesh.primitives) count = std::max(count, primitive.targets.size());
  std::vector<MeshMorph> morphs;
  for (size_t target = 0; target < count; ++target) {
    const bool has_weight = target < weights.size() && std::abs(weights[target]) <= kMaxDistance;
    morphs.push_back(
        {NameOfNode(document, index), TargetName(mesh, target), has_weight ? static_cast<float>(weights[target]) : 0});
  }
  return morphs;
}

// Gives each of a node's `morphs` its track in the clip `clip`, from a sampler that has the weights of them all.
absl::Status ReadTracks(const Document& document, const tinygltf::AnimationSampler& sampler, size_t clip,
                        std::span<MeshMorph> morphs) {
  Curve shared;
  POSECAST_TRY(ReadTimesAndInterpolation(document, "it", sampler, shared));
  POSECAST_ASSIGN(const std::vector<double> weights, ReadAccessor(document, "it", sampler.output, 1));
  const size_t values = shared.times.size() * (shared.interpolation == Curve::Interpolation::kCubic ? 3 : 1);
  if (weights.size() != values * morphs.size()) return Invalid("it has not one weight for each morph target and key");
  if (std::ranges::any_of(weights, [](double weight) { return std::abs(weight) > kMaxDistance; }))
    return Invalid("it has a weight beyond the limit of {}", kMaxDistance);
  for (size_t target = 0; target < morphs.size(); ++target) {
    const auto curve = std::make_shared<Curve>(shared);
    for (size_t value = 0; value < values; ++value) curve->values.emplace_back(weights[value * morphs.size() + target]);
    morphs[target].tracks[clip] = {"", shared.times, [curve](double time, StepSide side) {
                                     Transform holder;
                                     curve->Apply(time, side, holder);
                                     return double{holder.translation.x};
                                   }};
  }
  return absl::OkStatus();
}

// Returns one attribute of a morph target, with three numbers for each of `vertices`, or none if it lacks it.
absl::StatusOr<std::vector<double>> ReadOffsets(const Document& document, const std::map<std::string, int>& target,
                                                const std::string& attribute, size_t vertices) {
  const auto found = target.find(attribute);
  if (found == target.end()) return std::vector<double>();
  POSECAST_ASSIGN(std::vector<double> numbers, ReadAccessor(document, "one", found->second, 3));
  if (numbers.size() != 3 * vertices ||
      std::ranges::any_of(numbers, [](double number) { return std::abs(number) > kMaxDistance; }))
    return Invalid("one has not a valid {} for each vertex", attribute);
  return numbers;
}

}  // namespace

MorphIndices ReadMorphs(const Document& document, const Hierarchy& hierarchy, std::span<const size_t> animations,
                        Model& model) {
  std::vector<MeshMorph> all;
  std::map<size_t, std::pair<size_t, size_t>> ranges;  // Where each node's targets start in `all`, and their number.
  for (size_t node = 0; node < document.nodes.size(); ++node) {
    if (!hierarchy.nodes[node].in_scene || hierarchy.nodes[node].is_switched_off) continue;
    const std::vector<MeshMorph> own = MorphsOfNode(document, node);
    if (!own.empty()) ranges[node] = {all.size(), own.size()};
    all.insert(all.end(), own.begin(), own.end());
  }
  for (size_t clip = 0; clip < animations.size(); ++clip) {
    const tinygltf::Animation& animation = document.animations[animations[clip]];
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      const auto range = ranges.find(channel.target_node);
      if (channel.target_path != "weights" || range == ranges.end()) continue;
      const absl::Status status = ReadTracks(document, animation.samplers[channel.sampler], clip,
                                             std::span(all).subspan(range->second.first, range->second.second));
      if (status.ok()) continue;
      model.warnings.push_back(fmt::format("a channel of weights in animation {} is left out: {}",
                                           Quoted(model.clips[clip].name), std::string(status.message())));
    }
  }
  const std::vector<int> indices = AddMorphs(all, model);
  MorphIndices by_node;
  for (const auto& [node, range] : ranges) {
    const std::span own = std::span(indices).subspan(range.first, range.second);
    by_node[node].assign(own.begin(), own.end());
  }
  return by_node;
}

absl::Status ReadShapes(const Document& document, const tinygltf::Primitive& primitive, std::span<const int> indices,
                        size_t& offsets_left, MeshPart& part) {
  for (size_t target = 0; target < std::min(primitive.targets.size(), indices.size()); ++target) {
    if (indices[target] < 0) continue;
    POSECAST_ASSIGN(const std::vector<double> positions,
                    ReadOffsets(document, primitive.targets[target], "POSITION", part.vertices.size()));
    POSECAST_ASSIGN(const std::vector<double> normals,
                    ReadOffsets(document, primitive.targets[target], "NORMAL", part.vertices.size()));
    MorphShape shape{static_cast<uint32_t>(indices[target])};
    for (size_t vertex = 0; vertex < positions.size() / 3; ++vertex) {
      const glm::vec3 position = glm::make_vec3(&positions[3 * vertex]);
      const glm::vec3 normal = normals.empty() ? glm::dvec3(0.0) : glm::make_vec3(&normals[3 * vertex]);
      // Exporters leave noise in the normals of all the vertices that a target does not move.
      if (position != glm::vec3(0.0f) || glm::length(normal) > 0.01f)
        shape.offsets.push_back({static_cast<uint32_t>(vertex), position, normal});
    }
    if (shape.offsets.size() > offsets_left)
      return Invalid("they move more than the limit of {} vertices", kMaxMorphOffsets);
    offsets_left -= shape.offsets.size();
    if (!shape.offsets.empty()) part.shapes.push_back(std::move(shape));
  }
  return absl::OkStatus();
}

}  // namespace posecast::gltf
