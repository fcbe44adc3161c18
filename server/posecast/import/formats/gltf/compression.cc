#include "posecast/import/formats/gltf/compression.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cstring>
#include <map>

#include <draco/compression/decode.h>
#include <nlohmann/json.hpp>
#include <tiny_gltf.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/reading.h"

namespace posecast::gltf {
namespace {

// Null if it has none.
const nlohmann::json* ExtensionOf(const nlohmann::json& holder, std::span<const char* const> names) {
  for (const char* name : names) {
    if (holder.contains("extensions") && holder["extensions"].contains(name)) return &holder["extensions"][name];
  }
  return nullptr;
}

// meshoptimizer asserts these.
bool IsDecodable(std::string_view mode, std::string_view filter, size_t count, size_t stride) {
  if (mode != "ATTRIBUTES")
    return (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && (stride == 2 || stride == 4) &&
           filter == "NONE";
  return stride > 0 && stride <= 256 && stride % 4 == 0 &&
         (filter == "NONE" || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
          (filter == "QUATERNION" && stride == 8));
}

int ComponentTypeOf(draco::DataType type) {
  static const std::map<draco::DataType, int> types = {{draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},
                                                       {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
                                                       {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},
                                                       {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
                                                       {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
                                                       {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT}};
  return types.contains(type) ? types.at(type) : 0;
}

class Decompressor {
 public:
  Decompressor(nlohmann::json& json, std::vector<std::string>& buffers) : json_(json), buffers_(buffers) {}

  absl::Status Run() {
    for (nlohmann::json& view : json_["bufferViews"]) {
      if (const nlohmann::json* packed = ExtensionOf(view, kMeshopt)) {
        POSECAST_ASSIGN(std::string bytes, DecodeMeshopt(*packed));
        view.update(ViewOf(std::move(bytes)));
      }
    }
    for (nlohmann::json& mesh : json_["meshes"]) {
      for (nlohmann::json& primitive : mesh["primitives"]) {
        if (const nlohmann::json* packed = ExtensionOf(primitive, {&kDraco, 1}))
          POSECAST_TRY(DecodeDraco(*packed, primitive));
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::string_view> BytesOf(const nlohmann::json& view) const {
    const auto buffer = view.at("buffer").get<size_t>();
    const auto offset = view.value("byteOffset", size_t{0});
    const auto length = view.at("byteLength").get<size_t>();
    if (buffer >= buffers_.size() || offset > buffers_[buffer].size() || length > buffers_[buffer].size() - offset)
      return Invalid("its compressed data runs past the end of its buffer");
    return std::string_view(buffers_[buffer]).substr(offset, length);
  }

  absl::StatusOr<std::string> Allocate(size_t count, size_t size) {
    total_ += count * size;
    if (count > kMaxModelBytes || total_ > kMaxModelBytes)
      return Invalid("decompressed, it is larger than the limit of {} MiB", kMaxModelBytes >> 20);
    return std::string(count * size, '\0');
  }

  nlohmann::json ViewOf(std::string bytes) {
    buffers_.push_back(std::move(bytes));
    return {{"buffer", buffers_.size() - 1}, {"byteOffset", 0u}, {"byteLength", buffers_.back().size()}};
  }

  absl::StatusOr<std::string> DecodeMeshopt(const nlohmann::json& packed) {
    const std::string mode = packed.at("mode");
    const std::string filter = packed.value("filter", "NONE");
    const auto count = packed.at("count").get<size_t>();
    const auto stride = packed.at("byteStride").get<size_t>();
    POSECAST_ASSIGN(const std::string_view source, BytesOf(packed));
    if (source.starts_with('\xa1') || filter == "COLOR")
      return Invalid("it uses meshopt's second version; compress it with EXT_meshopt_compression instead");
    if (!IsDecodable(mode, filter, count, stride))
      return Invalid("its meshopt mode {} and filter {} do not fit {} elements of {} bytes", Quoted(mode),
                     Quoted(filter), count, stride);

    POSECAST_ASSIGN(std::string bytes, Allocate(count, stride));
    auto* decode = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
    if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(source.data()), source.size()) != 0)
      return Invalid("its meshopt data is damaged");
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
    return bytes;
  }

  // Returns the number of an accessor that is as `accessor`, but has these elements.
  size_t AddAccessor(nlohmann::json accessor, int component_type, size_t count, std::string bytes) {
    json_["bufferViews"].push_back(ViewOf(std::move(bytes)));
    accessor.update({{"bufferView", json_["bufferViews"].size() - 1},
                     {"byteOffset", 0u},
                     {"componentType", component_type},
                     {"count", count}});
    json_["accessors"].push_back(std::move(accessor));
    return json_["accessors"].size() - 1;
  }

  absl::Status DecodeDraco(const nlohmann::json& packed, nlohmann::json& primitive) {
    POSECAST_ASSIGN(const std::string_view source,
                    BytesOf(json_["bufferViews"].at(packed.at("bufferView").get<size_t>())));
    draco::DecoderBuffer buffer;
    buffer.Init(source.data(), source.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) return Invalid("its Draco data is damaged: {}", Printable(decoded.status().error_msg_string()));
    const draco::Mesh& mesh = *decoded.value();

    for (const auto& entry : packed.at("attributes").items()) {
      if (!primitive.at("attributes").contains(entry.key())) continue;
      const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(entry.value().get<uint32_t>());
      if (attribute == nullptr) return Invalid("its Draco data has no {}", Quoted(entry.key()));
      const auto size = static_cast<size_t>(attribute->byte_stride());
      POSECAST_ASSIGN(std::string bytes, Allocate(mesh.num_points(), size));
      for (uint32_t point = 0; point < mesh.num_points(); ++point) {
        const draco::AttributeValueIndex index = attribute->mapped_index(draco::PointIndex(point));
        if (index.value() >= attribute->size()) return Invalid("its Draco data is damaged");
        attribute->GetValue(index, &bytes[point * size]);
      }
      nlohmann::json& accessor = primitive["attributes"][entry.key()];
      accessor = AddAccessor(json_["accessors"].at(accessor.get<size_t>()), ComponentTypeOf(attribute->data_type()),
                             mesh.num_points(), std::move(bytes));
    }

    constexpr size_t kFaceBytes = 3 * sizeof(uint32_t);
    POSECAST_ASSIGN(std::string faces, Allocate(mesh.num_faces(), kFaceBytes));
    for (uint32_t face = 0; face < mesh.num_faces(); ++face) {
      const auto& [a, b, c] = mesh.face(draco::FaceIndex(face));
      const std::array<uint32_t, 3> corners = {a.value(), b.value(), c.value()};
      std::memcpy(&faces[face * kFaceBytes], corners.data(), kFaceBytes);
    }
    primitive["indices"] = AddAccessor({{"type", "SCALAR"}}, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT,
                                       size_t{3} * mesh.num_faces(), std::move(faces));
    primitive["mode"] = TINYGLTF_MODE_TRIANGLES;
    primitive.erase("extensions");
    return absl::OkStatus();
  }

  nlohmann::json& json_;
  std::vector<std::string>& buffers_;
  size_t total_ = 0;
};

}  // namespace

bool IsStandIn(const nlohmann::json& buffer) {
  const nlohmann::json* meshopt = ExtensionOf(buffer, kMeshopt);
  return meshopt != nullptr && meshopt->value("fallback", false);
}

absl::Status Decompress(nlohmann::json& json, std::vector<std::string>& buffers) {
  return Decompressor(json, buffers).Run();
}

}  // namespace posecast::gltf
