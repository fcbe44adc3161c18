#include "posecast/import/formats/gltf/meshes.h"

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/gltf/accessors.h"
#include "posecast/import/formats/mesh_building.h"
#include "posecast/import/formats/morph_building.h"
#include "posecast/pose/portable_math.h"

namespace posecast::gltf {
namespace {

// The range of Model::bindings that a mesh's joint indices refer to.
struct BindingRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

// Appends a binding to the model for each joint of the skin at `index`, and returns their range.
absl::StatusOr<BindingRange> BindSkin(const Document& document, const Hierarchy& hierarchy, size_t index,
                                      Model& model) {
  const tinygltf::Skin& skin = document.skins[index];
  const std::string owner = fmt::format("skin {}", index);
  if (skin.joints.empty()) return Invalid("{} has no joints", owner);
  std::vector<double> matrices;
  if (skin.inverseBindMatrices != -1) {
    POSECAST_ASSIGN(matrices, ReadAccessor(document, owner, skin.inverseBindMatrices, 16));
    if (matrices.size() < 16 * skin.joints.size())
      return Invalid("{} has fewer inverse bind matrices than joints", owner);
  }
  const BindingRange range{static_cast<uint32_t>(model.bindings.size()), static_cast<uint32_t>(skin.joints.size())};
  for (size_t i = 0; i < skin.joints.size(); ++i) {
    model.bindings.push_back({hierarchy.nodes[skin.joints[i]].joint,
                              matrices.empty() ? glm::mat4(1.0f) : glm::mat4(glm::make_mat4(&matrices[16 * i]))});
  }
  return range;
}

// These two read a member of an extension's object, and give `fallback` if it is missing or malformed.
double NumberIn(const tinygltf::Value& object, const std::string& key, double fallback) {
  return object.Has(key) && object.Get(key).IsNumber() ? object.Get(key).GetNumberAsDouble() : fallback;
}

glm::dvec2 PairIn(const tinygltf::Value& object, const std::string& key, double fallback) {
  if (!object.Has(key) || object.Get(key).ArrayLen() != 2) return glm::dvec2(fallback);
  return {object.Get(key).Get(0).GetNumberAsDouble(), object.Get(key).Get(1).GetNumberAsDouble()};
}

// Whether the binding mirrors its vertices at rest, so that their triangles face the other way.
bool IsMirrored(const Binding& binding, const Skeleton& skeleton) {
  bool is_mirrored = glm::determinant(binding.inverse_bind) < 0;
  for (int joint = binding.joint; joint != kNoJoint; joint = skeleton[joint].parent)
    is_mirrored ^= glm::determinant(ToMatrix(skeleton[joint].rest)) < 0;
  return is_mirrored;
}

// Returns the alpha below which a part's pixels are not drawn. A texture that is meant to be blended, as hair often is,
// is cut out at half of the part's opacity instead.
float AlphaCutoffOf(const tinygltf::Material& material, const MeshPart& part) {
  if (material.alphaMode == "MASK") return static_cast<float>(std::clamp(material.alphaCutoff, 0.0, 2.0));
  return material.alphaMode == "BLEND" && part.texture ? part.base_color.a / 2 : 0;
}

// Reads one glTF primitive into a MeshPart.
class PrimitiveReader {
 public:
  PrimitiveReader(const Document& document, const tinygltf::Primitive& primitive, int mesh)
      : document_(document), primitive_(primitive), owner_(fmt::format("mesh {}", mesh)) {}

  // Reads the vertices, triangles and material. Unless `skinned`, every vertex follows the first of `bindings`.
  absl::StatusOr<MeshPart> Read(BindingRange bindings, bool skinned) {
    POSECAST_ASSIGN(const std::vector<double> positions,
                    ReadAccessor(document_, owner_, primitive_.attributes.at("POSITION"), 3));
    if (positions.size() / 3 > kMaxVertices)
      return Invalid("{} is over the limit of {} vertices", owner_, kMaxVertices);
    part_.vertices.resize(positions.size() / 3, {.bindings = glm::uvec4(bindings.first), .weights = {1, 0, 0, 0}});
    for (size_t i = 0; i < part_.vertices.size(); ++i) part_.vertices[i].position = glm::make_vec3(&positions[3 * i]);
    POSECAST_TRY(ReadTriangles());
    POSECAST_TRY(ReadNormals());
    if (skinned) POSECAST_TRY(ReadInfluences(bindings));
    FinishVertices(part_);

    if (primitive_.material != -1) {
      POSECAST_TRY(CheckIndex(owner_, "material", primitive_.material, document_.materials));
      const tinygltf::PbrMetallicRoughness& material = document_.materials[primitive_.material].pbrMetallicRoughness;
      POSECAST_TRY(ReadTexture(material.baseColorTexture));
      const std::vector<double>& color = material.baseColorFactor;
      if (color.size() == 4) part_.base_color = glm::clamp(glm::make_vec4(color.data()), 0.0, 1.0);
      part_.alpha_cutoff = AlphaCutoffOf(document_.materials[primitive_.material], part_);
    }
    return std::move(part_);
  }

 private:
  // Returns a vertex attribute's numbers, `width` for each vertex, or none if the primitive lacks the attribute.
  absl::StatusOr<std::vector<double>> ReadAttribute(const std::string& name, int width) const {
    const auto found = primitive_.attributes.find(name);
    if (found == primitive_.attributes.end()) return std::vector<double>();
    POSECAST_ASSIGN(std::vector<double> numbers, ReadAccessor(document_, owner_, found->second, width));
    if (numbers.size() != width * part_.vertices.size())
      return Invalid("{} has not one {} for each vertex", owner_, name);
    return numbers;
  }

  // Reads the texture coordinates, with KHR_texture_transform applied. It sets the part's `texture` to the file's own
  // index, which ReadMeshes then replaces by an index into the mesh's textures.
  absl::Status ReadTexture(const tinygltf::TextureInfo& texture) {
    if (texture.index < 0 || texture.index >= std::ssize(document_.texture_files) ||
        document_.texture_files[texture.index] == nullptr)
      return absl::OkStatus();
    const auto found = texture.extensions.find("KHR_texture_transform");
    const tinygltf::Value transform = found != texture.extensions.end() ? found->second : tinygltf::Value();
    const double set = std::clamp(NumberIn(transform, "texCoord", texture.texCoord), -1.0, 1e3);
    POSECAST_ASSIGN(const std::vector<double> coordinates, ReadAttribute(fmt::format("TEXCOORD_{}", set), 2));
    if (!coordinates.empty()) part_.texture = texture.index;
    const glm::dvec2 offset = PairIn(transform, "offset", 0);
    const glm::dvec2 scale = PairIn(transform, "scale", 1);
    const auto [sine, cosine] =
        portable::SinCos(std::remainder(NumberIn(transform, "rotation", 0), 2 * std::numbers::pi));
    for (size_t i = 0; i < coordinates.size() / 2; ++i) {
      const glm::dvec2 moved =
          offset + glm::dmat2(cosine, -sine, sine, cosine) * (scale * glm::make_vec2(&coordinates[2 * i]));
      part_.vertices[i].texture_coordinates = glm::clamp(moved, -1e9, 1e9);
    }
    return absl::OkStatus();
  }

  // Reads the indices as a list of triangles, expanding strips and fans.
  absl::Status ReadTriangles() {
    std::vector<double> corners(part_.vertices.size());
    std::iota(corners.begin(), corners.end(), 0);
    if (primitive_.indices != -1) {
      POSECAST_ASSIGN(corners, ReadAccessor(document_, owner_, primitive_.indices, 1));
    }
    const auto [lowest, highest] = std::ranges::minmax(corners);
    if (lowest < 0 || highest >= static_cast<double>(part_.vertices.size())) {
      return Invalid("{} names vertex {}, but has {}", owner_, lowest < 0 ? lowest : highest, part_.vertices.size());
    }
    const size_t step = primitive_.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1;
    for (size_t at = 0; at + 2 < corners.size(); at += step) {
      const size_t first = primitive_.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : at;
      const size_t flip = primitive_.mode == TINYGLTF_MODE_TRIANGLE_STRIP ? at % 2 : 0;
      for (const size_t corner : {first, at + 1 + flip, at + 2 - flip}) {
        part_.indices.push_back(static_cast<uint32_t>(corners[corner]));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadNormals() {
    POSECAST_ASSIGN(const std::vector<double> normals, ReadAttribute("NORMAL", 3));
    std::vector<Vertex>& vertices = part_.vertices;
    for (size_t i = 0; i < normals.size() / 3; ++i) vertices[i].normal = glm::make_vec3(&normals[3 * i]);
    return absl::OkStatus();
  }

  // Reads the skin weights. It keeps each vertex's four heaviest joints, however many sets of them the file has.
  absl::Status ReadInfluences(BindingRange bindings) {
    for (Vertex& vertex : part_.vertices) vertex.weights = glm::vec4(0.0f);
    for (int set = 0;; ++set) {
      POSECAST_ASSIGN(const std::vector<double> joints, ReadAttribute(fmt::format("JOINTS_{}", set), 4));
      POSECAST_ASSIGN(const std::vector<double> weights, ReadAttribute(fmt::format("WEIGHTS_{}", set), 4));
      if (joints.empty() || weights.empty()) break;
      for (size_t i = 0; i < joints.size(); ++i) {
        if (weights[i] <= 0) continue;
        if (joints[i] < 0 || joints[i] >= bindings.count) {
          return Invalid("{} names joint {} of a skin that has {}", owner_, joints[i], bindings.count);
        }
        AddInfluence(bindings.first + static_cast<uint32_t>(joints[i]), static_cast<float>(weights[i]),
                     part_.vertices[i / 4]);
      }
    }
    return absl::OkStatus();
  }

  const Document& document_;
  const tinygltf::Primitive& primitive_;
  std::string owner_;  // The mesh's name in error messages.
  MeshPart part_;
};

bool HasTriangles(const tinygltf::Primitive& primitive) {
  return primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN &&
         primitive.attributes.contains("POSITION");
}

}  // namespace

void ReadBindPose(const Document& document, const Hierarchy& hierarchy, Model& model) {
  for (size_t skin = 0; skin < document.skins.size(); ++skin) BindSkin(document, hierarchy, skin, model).IgnoreError();
}

absl::Status ReadMeshes(const Document& document, const Hierarchy& hierarchy, const MorphIndices& morphs,
                        Model& model) {
  std::vector<BindingRange> skins;
  for (size_t skin = 0; skin < document.skins.size(); ++skin) {
    POSECAST_ASSIGN(skins.emplace_back(), BindSkin(document, hierarchy, skin, model));
  }

  size_t vertices = 0;
  size_t offsets_left = kMaxMorphOffsets;
  for (size_t index = 0; index < document.nodes.size(); ++index) {
    const tinygltf::Node& node = document.nodes[index];
    if (node.mesh == -1 || !hierarchy.nodes[index].in_scene || hierarchy.nodes[index].is_switched_off) continue;
    const std::string owner = fmt::format("node {}", index);
    POSECAST_TRY(CheckIndex(owner, "mesh", node.mesh, document.meshes));

    if (node.skin != -1) POSECAST_TRY(CheckIndex(owner, "skin", node.skin, skins));
    const auto is_skinned = [&](const tinygltf::Primitive& each) {
      return node.skin != -1 && each.attributes.contains("JOINTS_0");
    };
    const std::vector<tinygltf::Primitive>& primitives = document.meshes[node.mesh].primitives;
    const BindingRange rigid{static_cast<uint32_t>(model.bindings.size()), 1};
    if (!std::ranges::all_of(primitives, is_skinned))
      model.bindings.push_back({hierarchy.nodes[index].joint, hierarchy.nodes[index].offset});
    for (const tinygltf::Primitive& primitive : primitives) {
      if (!HasTriangles(primitive)) continue;
      const bool skinned = is_skinned(primitive);
      POSECAST_ASSIGN(
          MeshPart part,
          PrimitiveReader(document, primitive, node.mesh).Read(skinned ? skins[node.skin] : rigid, skinned));
      if (!skinned && IsMirrored(model.bindings[rigid.first], model.skeleton)) std::ranges::reverse(part.indices);
      vertices += part.vertices.size();
      if (vertices > kMaxVertices) return Invalid("its meshes are over the limit of {} vertices", kMaxVertices);
      if (part.texture) part.texture = FindOrAddTexture(*document.texture_files[*part.texture], model.mesh);
      part.name = NameOfNode(document, index);
      if (const auto own = morphs.find(index); own != morphs.end()) {
        if (const absl::Status status = ReadShapes(document, primitive, own->second, offsets_left, part); !status.ok())
          model.warnings.push_back(fmt::format("some morph targets of {} are not drawn: {}", Quoted(part.name),
                                               std::string(status.message())));
      }
      model.mesh.parts.push_back(std::move(part));
    }
  }
  FindMorphJoints(model);
  return absl::OkStatus();
}

}  // namespace posecast::gltf
