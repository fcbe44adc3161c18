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
#include "posecast/import/text.h"

namespace posecast::gltf {
namespace {

// Returns the first extension of `holder` that has one of `names`, or null.
const nlohmann::json* ExtensionOf(const nlohmann::json& holder, std::span<const char* const> names) {
  for (const char* name : names) {
    if (holder.contains("extensions") && holder["extensions"].contains(name)) return &holder["extensions"][name];
  }
  return nullptr;
}

// Whether meshoptimizer accepts these settings. It asserts on any others, so they must be refused first.
bool IsDecodable(std::string_view mode, std::string_view filter, size_t count, size_t stride) {
  if (mode != "ATTRIBUTES")
    return (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && (stride == 2 || stride == 4) &&
           filter == "NONE";
  return stride > 0 && stride <= 256 && stride % 4 == 0 &&
         (filter == "NONE" || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
          (filter == "QUATERNION" && stride == 8));
}

// Returns glTF's component type for one of Draco's, or 0 if glTF has none.
int ComponentTypeOf(draco::DataType type) {
  static const std::map<draco::DataType, int> types = {{draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},
                                                       {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
                                                       {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},
                                                       {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
                                                       {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
                                                       {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT}};
  return types.contains(type) ? types.at(type) : 0;
}

// Rewrites one file's JSON, and adds buffers, so that nothing in it is compressed.
class Decompressor {
 public:
  Decompressor(nlohmann::json& json, std::vector<std::string>& buffers) : json_(json), buffers_(buffers) {}

  absl::Status Run() {
    for (nlohmann::json& view : json_["bufferViews"]) {
      if (const nlohmann::json* extension = ExtensionOf(view, kMeshopt)) {
        POSECAST_ASSIGN(std::string bytes, DecodeMeshopt(*extension));
        view.update(AddBuffer(std::move(bytes)));
      }
    }
    for (nlohmann::json& mesh : json_["meshes"]) {
      for (nlohmann::json& primitive : mesh["primitives"]) {
        if (const nlohmann::json* extension = ExtensionOf(primitive, {&kDraco, 1}))
          POSECAST_TRY(DecodeDraco(*extension, primitive));
      }
    }
    return absl::OkStatus();
  }

 private:
  // Returns the bytes that a buffer view, or a meshopt extension, refers to.
  absl::StatusOr<std::string_view> BytesOf(const nlohmann::json& view) const {
    const auto buffer = view.at("buffer").get<size_t>();
    const auto offset = view.value("byteOffset", size_t{0});
    const auto length = view.at("byteLength").get<size_t>();
    if (buffer >= buffers_.size() || offset > buffers_[buffer].size() || length > buffers_[buffer].size() - offset)
      return Invalid("its compressed data runs past the end of its buffer");
    return std::string_view(buffers_[buffer]).substr(offset, length);
  }

  // Returns a zeroed buffer for `count` elements of `size` bytes. Fails once the file's total exceeds kMaxModelBytes.
  absl::StatusOr<std::string> Allocate(size_t count, size_t size) {
    allocated_bytes_ += count * size;
    if (count > kMaxModelBytes || allocated_bytes_ > kMaxModelBytes)
      return Invalid("decompressed, it is larger than the limit of {} MiB", kMaxModelBytes >> 20);
    return std::string(count * size, '\0');
  }

  // Adds a buffer, and returns the JSON of a view of all of it.
  nlohmann::json AddBuffer(std::string bytes) {
    buffers_.push_back(std::move(bytes));
    return {{"buffer", buffers_.size() - 1}, {"byteOffset", 0u}, {"byteLength", buffers_.back().size()}};
  }

  // Returns the decompressed bytes of a buffer view, given the view's meshopt `extension`.
  absl::StatusOr<std::string> DecodeMeshopt(const nlohmann::json& extension) {
    const std::string mode = extension.at("mode");
    const std::string filter = extension.value("filter", "NONE");
    const auto count = extension.at("count").get<size_t>();
    const auto stride = extension.at("byteStride").get<size_t>();
    POSECAST_ASSIGN(const std::string_view source, BytesOf(extension));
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

  // Adds a copy of `accessor` that points at `bytes`, which hold `count` elements, and returns its index.
  size_t AddAccessor(nlohmann::json accessor, int component_type, size_t count, std::string bytes) {
    json_["bufferViews"].push_back(AddBuffer(std::move(bytes)));
    accessor.update({{"bufferView", json_["bufferViews"].size() - 1},
                     {"byteOffset", 0u},
                     {"componentType", component_type},
                     {"count", count}});
    json_["accessors"].push_back(std::move(accessor));
    return json_["accessors"].size() - 1;
  }

  // Decodes a primitive's Draco mesh into new accessors for its attributes and its indices.
  absl::Status DecodeDraco(const nlohmann::json& extension, nlohmann::json& primitive) {
    POSECAST_ASSIGN(const std::string_view source,
                    BytesOf(json_["bufferViews"].at(extension.at("bufferView").get<size_t>())));
    draco::DecoderBuffer buffer;
    buffer.Init(source.data(), source.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) return Invalid("its Draco data is damaged: {}", Printable(decoded.status().error_msg_string()));
    const draco::Mesh& mesh = *decoded.value();

    for (const auto& entry : extension.at("attributes").items()) {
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
  size_t allocated_bytes_ = 0;
};

}  // namespace

bool IsMeshoptFallback(const nlohmann::json& buffer) {
  const nlohmann::json* meshopt = ExtensionOf(buffer, kMeshopt);
  return meshopt != nullptr && meshopt->value("fallback", false);
}

absl::Status Decompress(nlohmann::json& json, std::vector<std::string>& buffers) {
  return Decompressor(json, buffers).Run();
}

}  // namespace posecast::gltf
