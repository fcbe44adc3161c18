#include "support/models/compressed_gltf.h"

#include <meshoptimizer.h>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>
#include <glm/vec3.hpp>
#include <nlohmann/json.hpp>

#include "harness/gltf_writer.h"

namespace posecast::test {
namespace {

// Compresses elements of four numbers each into a new buffer view, and returns its index.
int AddMeshoptView(GltfWriter& file, const std::vector<int16_t>& numbers) {
  std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(numbers.size() / 4, 8));
  bytes.resize(meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), numbers.data(), numbers.size() / 4, 8));
  return file.View(bytes);
}

// Marks buffer view `view` as compressed with EXT_meshopt_compression, so that a reader decodes it. `how` has the
// extension's other members.
void MarkMeshopt(nlohmann::json& json, int view, nlohmann::json how) {
  how.update(json["bufferViews"][view]);
  json["bufferViews"][view] = {{"buffer", 1}, {"byteLength", 1}, {"extensions", {{"EXT_meshopt_compression", how}}}};
  json["buffers"][1] = {{"byteLength", 1000}, {"extensions", {{"EXT_meshopt_compression", {{"fallback", true}}}}}};
  json["extensionsRequired"] = {"EXT_meshopt_compression", "KHR_mesh_quantization"};
}

}  // namespace

std::string MeshoptGltf() {
  GltfWriter file;
  const std::vector<float> rotations = {0, 0, 0, 1, 0, 0, std::sqrt(0.5f), std::sqrt(0.5f)};
  std::vector<int16_t> filtered(8);
  meshopt_encodeFilterQuat(filtered.data(), 2, 8, 16, rotations.data());
  const int keys = AddMeshoptView(file, filtered);
  const int points = AddMeshoptView(file, {0, 0, 0, 0, 32767, 0, 0, 0, 0, 32767, 0, 0});
  const auto shorts = [&](int view, int count, const std::string& type) {
    return file.Accessor(
        fmt::format(R"({{"bufferView": {}, "count": {}, "type": "{}", "componentType": 5122, "normalized": true}})",
                    view, count, type));
  };
  file.Animation("turn", {{.node = 0, .path = "rotation", .times = {0, 1}, .output = shorts(keys, 2, "VEC4")}});
  nlohmann::json json = nlohmann::json::parse(file.Gltf(fmt::format(
      R"("nodes": [{{"name": "base", "mesh": 0, "scale": [2, 2, 2]}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": {}}}}}]}}])",
      shorts(points, 3, "VEC3"))));
  MarkMeshopt(json, keys, {{"mode", "ATTRIBUTES"}, {"filter", "QUATERNION"}, {"count", 2}, {"byteStride", 8}});
  MarkMeshopt(json, points, {{"mode", "ATTRIBUTES"}, {"count", 3}, {"byteStride", 8}});
  json["bufferViews"][points]["byteStride"] = 8;
  return json.dump();
}

std::string DracoGltf(size_t most_bytes) {
  const std::array<glm::vec3, 3> corners = {{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}}};
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  builder.SetAttributeValuesForFace(builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
                                    draco::FaceIndex(0), corners.data(), &corners[1], &corners[2]);
  draco::EncoderBuffer encoded;
  if (!draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok())
    throw std::runtime_error("Draco cannot encode the triangle");

  GltfWriter file;
  const int points = file.Accessor(R"({"count": 3, "type": "VEC3", "componentType": 5126})");
  const int indices = file.Accessor(R"({"count": 3, "type": "SCALAR", "componentType": 5123})");
  const int view = file.View(std::vector(encoded.data(), encoded.data() + std::min(encoded.size(), most_bytes)));
  return file.Gltf(fmt::format(R"("extensionsRequired": ["KHR_draco_mesh_compression"], "nodes": [{{"mesh": 0}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": {}}}, "indices": {},
        "extensions": {{"KHR_draco_mesh_compression": {{"bufferView": {}, "attributes": {{"POSITION": 0}}}}}}}}]}}])",
                               points, indices, view));
}

}  // namespace posecast::test
