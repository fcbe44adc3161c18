#include "posecast/import/formats/fbx/meshes.h"

#include <optional>
#include <tuple>

#include <absl/strings/escaping.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/formats/fbx/skin.h"
#include "posecast/import/formats/mesh_building.h"
#include "posecast/import/formats/morph_building.h"
#include "posecast/import/text.h"

namespace posecast::fbx {
namespace {

// A polygon with more corners is triangulated as a simple fan, because ear clipping is slow.
constexpr size_t kMaxEarClippingCorners = 64;

// One corner of one polygon.
struct Corner {
  size_t polygon;
  size_t index;  // The corner's index among all the mesh's corners.
  size_t point;  // The index of its control point, which is FBX's term for a vertex position.
};

// A mesh's normals, texture coordinates or material indices. FBX may give these for each point, corner or polygon, and
// either directly or through a list of indices.
class LayerElement {
 public:
  // Reads the layer element `record`. `values` and `indices` name its child arrays, and each value has `width` numbers.
  static absl::StatusOr<LayerElement> Read(const Record& record, std::string_view values, std::string_view indices,
                                           size_t width) {
    LayerElement element;
    element.width_ = width;
    element.mapping_ = record["MappingInformationType"].Text();
    // Exporters often write normals that are not numbers. Those are dropped, and computed from the faces instead.
    element.values_ = record[values].Numbers().value_or(std::vector<double>());
    if (record["ReferenceInformationType"].Text() != "Direct") {
      POSECAST_ASSIGN(element.indices_, record[indices].Integers());
    }
    return element;
  }

  bool empty() const { return values_.empty(); }

  // Returns the corner's value, or zeros if the file gives none.
  glm::vec3 At(const Corner& corner) const {
    size_t index = corner.point;
    if (mapping_ == "ByPolygonVertex") index = corner.index;
    if (mapping_ == "ByPolygon") index = corner.polygon;
    if (mapping_ == "AllSame") index = 0;
    if (!indices_.empty()) index = index < indices_.size() ? indices_[index] : SIZE_MAX;
    glm::vec3 value(0.0f);
    for (size_t i = 0; i < width_ && index < values_.size() / width_; ++i)
      value[static_cast<int>(i)] = static_cast<float>(values_[index * width_ + i]);
    return value;
  }

 private:
  size_t width_ = 1;
  std::string_view mapping_;  // The MappingInformationType: values by point, by corner or by polygon.
  std::vector<double> values_;
  std::vector<int64_t> indices_;
};

// Appends the triangles of the polygon `ring` to the part. It clips ears, so that a concave polygon keeps its outline.
void Triangulate(std::vector<uint32_t> ring, MeshPart& part) {
  const auto at = [&](size_t i) { return part.vertices[ring[i % ring.size()]].position; };
  glm::vec3 normal(0.0f);
  for (size_t i = 1; i + 1 < ring.size(); ++i) normal += glm::cross(at(i) - at(0), at(i + 1) - at(0));
  const auto is_left = [&](size_t from, size_t to, size_t point) {
    return glm::dot(glm::cross(at(to) - at(from), at(point) - at(from)), normal) > 0;
  };
  const auto is_ear = [&](size_t i) {
    for (size_t other = i + 3; other < i + ring.size(); ++other) {
      if (is_left(i, i + 1, other) && is_left(i + 1, i + 2, other) && !is_left(i, i + 2, other)) return false;
    }
    return is_left(i, i + 1, i + 2);
  };
  for (size_t i = 0; ring.size() > 3 && ring.size() <= kMaxEarClippingCorners && i < ring.size();) {
    if (!is_ear(i++)) continue;
    for (size_t corner = i - 1; corner <= i + 1; ++corner) part.indices.push_back(ring[corner % ring.size()]);
    ring.erase(ring.begin() + static_cast<ptrdiff_t>(i % ring.size()));
    i = 0;
  }
  for (size_t i = 1; i + 1 < ring.size(); ++i) part.indices.insert(part.indices.end(), {ring[0], ring[i], ring[i + 1]});
}

// Adds meshes to a model. The meshes share their textures, and one limit on vertices.
class MeshReader {
 public:
  MeshReader(const Hierarchy& hierarchy, const ModelFolder& folder, Model& model)
      : hierarchy_(hierarchy), folder_(folder), model_(model) {}

  // Adds a mesh part for each material that the node's geometry uses. `shapes` are the geometry's blend shapes.
  absl::Status Read(const Object& node, const Object& geometry, std::span<const MorphShape> shapes) {
    const Record& record = *geometry.record;
    POSECAST_ASSIGN(const std::vector<Vertex> points, ReadSkinnedPoints(hierarchy_, node, geometry, model_.bindings));
    POSECAST_ASSIGN(const std::vector<int64_t> corners, record["PolygonVertexIndex"].Integers());
    POSECAST_ASSIGN(const LayerElement normals,
                    LayerElement::Read(record["LayerElementNormal"], "Normals", "NormalsIndex", 3));
    POSECAST_ASSIGN(const LayerElement uvs, LayerElement::Read(record["LayerElementUV"], "UV", "UVIndex", 2));
    POSECAST_ASSIGN(const LayerElement materials,
                    LayerElement::Read(record["LayerElementMaterial"], "Materials", "", 1));
    const std::vector<const Object*> node_materials = node.Children("Material");

    std::map<size_t, MeshPart> parts;
    std::map<size_t, std::multimap<size_t, uint32_t>> vertices_of_points;  // This has a map for each material.
    std::map<std::tuple<size_t, size_t, std::array<float, 5>>, uint32_t> vertex_indices;
    std::vector<uint32_t> ring;
    size_t material = 0;
    for (Corner corner{}; corner.index < corners.size(); ++corner.index) {
      // The last corner of a polygon has its index written with the bits inverted.
      const int64_t written = corners[corner.index];
      corner.point = written < 0 ? ~written : written;
      if (corner.point >= points.size())
        return Invalid("the mesh of {} names point {}, but has {}", Quoted(node.name), corner.point, points.size());
      if (ring.empty())
        material = static_cast<size_t>(
            std::clamp<double>(materials.At(corner).x, 0, static_cast<double>(node_materials.size())));

      MeshPart& part = parts[material];
      const glm::vec3 normal = normals.At(corner);
      const glm::vec3 uv = uvs.At(corner);
      const auto [entry, is_new] = vertex_indices.try_emplace(
          {corner.point, material, {normal.x, normal.y, normal.z, uv.x, uv.y}}, part.vertices.size());
      if (is_new) {
        if (++vertex_count_ > kMaxVertices)
          return Invalid("its meshes are over the limit of {} vertices", kMaxVertices);
        if (!shapes.empty()) vertices_of_points[material].emplace(corner.point, entry->second);
        part.vertices.push_back(points[corner.point]);
        part.vertices.back().normal = normal;
        part.vertices.back().texture_coordinates = {uv.x, 1 - uv.y};
      }
      ring.push_back(entry->second);
      if (written >= 0) continue;
      Triangulate(std::exchange(ring, {}), part);
      ++corner.polygon;
    }

    for (auto& [index, part] : parts) {
      if (part.indices.empty()) continue;
      FinishVertices(part);
      part.name = AsUtf8(node.name);
      AddShapes(shapes, vertices_of_points[index], part);
      if (index < node_materials.size()) ApplyMaterial(*node_materials[index], !uvs.empty(), part);
      model_.mesh.parts.push_back(std::move(part));
    }
    return absl::OkStatus();
  }

 private:
  // Gives the part those offsets of `shapes` that are of its own control points, once for each vertex of a point.
  void AddShapes(std::span<const MorphShape> shapes, const std::multimap<size_t, uint32_t>& vertices, MeshPart& part) {
    for (const auto& [morph, offsets, start, peak, end] : shapes) {
      MorphShape own{morph, {}, start, peak, end};
      for (const auto& [point, position, normal] : offsets) {
        for (auto [vertex, last] = vertices.equal_range(point); vertex != last && offset_count_ < kMaxMorphOffsets;
             ++vertex) {
          own.offsets.push_back({vertex->second, position, normal});
          if (++offset_count_ == kMaxMorphOffsets)
            model_.warnings.push_back(
                fmt::format("its blend shapes move more than the limit of {} vertices, and the rest are not drawn",
                            kMaxMorphOffsets));
        }
      }
      if (!own.offsets.empty()) part.shapes.push_back(std::move(own));
    }
  }

  // Gives the part the material's diffuse texture, or its diffuse colour if it names no texture.
  void ApplyMaterial(const Object& material, bool has_uvs, MeshPart& part) {
    const Object* texture = material.Child("Texture", "DiffuseColor");
    if (texture != nullptr && has_uvs) {
      const auto [entry, is_new] = textures_.try_emplace(texture);
      const std::string file = is_new ? ReadTextureFile(*texture) : "";
      if (IsImageFile(file)) entry->second = FindOrAddTexture(file, model_.mesh);
      part.texture = entry->second;
    }
    const glm::dvec3 color = material.Vector("DiffuseColor", glm::dvec3(0.8));
    // If a texture is named but missing, the part keeps its default colour, since the material's is then often black.
    if (texture == nullptr && !glm::any(glm::isnan(color))) part.base_color = glm::vec4(glm::clamp(color, 0.0, 1.0), 1);
  }

  // Returns the bytes of the texture's image, embedded or from a file, or an empty string if there is none.
  std::string ReadTextureFile(const Object& texture) {
    if (const Object* video = texture.Child("Video")) {
      const Record& content = (*video->record)["Content"];
      if (IsImageFile(content.Text())) return std::string(content.Text());
      std::string bytes;
      for (size_t i = 0; i < content.values.size(); ++i) {
        if (std::string piece; absl::Base64Unescape(std::string(content.Text(i)), &piece)) bytes += piece;
      }
      if (!bytes.empty()) return bytes;
    }
    // The path often exists only on the artist's machine, so also try the file's name alone.
    const std::string path((*texture.record)["RelativeFilename"].Text());
    for (const std::string& guess : {path, path.substr(path.find_last_of("/\\") + 1)}) {
      const std::optional<std::filesystem::path> file = folder_.PathOf(guess);
      if (!file) continue;
      model_.other_files.push_back(*file);
      if (absl::StatusOr<std::string> bytes = folder_.Read(*file); bytes.ok()) return *std::move(bytes);
    }
    return "";
  }

  const Hierarchy& hierarchy_;
  const ModelFolder& folder_;
  Model& model_;
  // The index in the mesh of each Texture object that has been read, or nothing if its image is unusable.
  std::map<const Object*, std::optional<uint32_t>> textures_;
  size_t vertex_count_ = 0;
  size_t offset_count_ = 0;
};

}  // namespace

absl::Status ReadMeshes(const Scene& scene, const Hierarchy& hierarchy, const ChannelIndices& channels,
                        const ModelFolder& folder, Model& model) {
  MeshReader reader(hierarchy, folder, model);
  for (const Object* node : scene.All("Model")) {
    const Object* geometry = node->Child("Geometry");
    if (geometry != nullptr && geometry->type == "Mesh")
      POSECAST_TRY(reader.Read(*node, *geometry, ReadBlendShapes(*geometry, channels)));
  }
  FindMorphJoints(model);
  return absl::OkStatus();
}

}  // namespace posecast::fbx
