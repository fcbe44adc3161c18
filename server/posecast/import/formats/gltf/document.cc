// tinygltf parses only the structure here. Its own loading of files looks in the working folder, follows "../"
// anywhere, reads "+" as a space, and fails on images that we never need.
#include "posecast/import/formats/gltf/document.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <google/protobuf/io/coded_stream.h>
#include <nlohmann/json.hpp>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/gltf/compression.h"
#include "posecast/import/formats/gltf/extensions.h"
#include "posecast/import/formats/mesh_building.h"

namespace posecast::gltf {
namespace {

constexpr int kMaxDepth = 64;  // The limit on the nesting of the file's JSON.

// The JSON of a file, and the binary chunk that a .glb file may have.
struct Chunks {
  std::string json;
  std::optional<std::string> binary;
};

// Reads the little-endian integer at the offset `at`.
uint32_t Uint32At(std::string_view bytes, size_t at) {
  POSECAST_ASSERT(at + 4 <= bytes.size());
  uint32_t word = 0;
  google::protobuf::io::CodedInputStream::ReadLittleEndian32FromArray(reinterpret_cast<const uint8_t*>(&bytes[at]),
                                                                      &word);
  return word;
}

// Splits a .glb file into its chunks. A file without the .glb magic number is taken to be all JSON.
absl::StatusOr<Chunks> SplitChunks(std::string bytes) {
  if (!bytes.starts_with("glTF")) return Chunks{DecodeText(std::move(bytes))};
  if (bytes.size() < 20) return Invalid("the file is cut short");
  if (Uint32At(bytes, 4) != 2) return Invalid("this is glTF version {}; export it as glTF 2.0", Uint32At(bytes, 4));
  const size_t length = Uint32At(bytes, 8);
  if (length > bytes.size()) return Invalid("the file is cut short: it has {} of its {} bytes", bytes.size(), length);

  Chunks chunks;
  for (size_t at = 12; at + 8 <= length; at += 8 + size_t{Uint32At(bytes, at)}) {
    const size_t size = Uint32At(bytes, at);
    if (size > length - at - 8) return Invalid("a chunk runs past the end of the file");
    const std::string_view type = std::string_view(bytes).substr(at + 4, 4);
    if (type == "JSON" && chunks.json.empty()) chunks.json = bytes.substr(at + 8, size);
    if (type.starts_with("BIN") && !chunks.binary) chunks.binary = bytes.substr(at + 8, size);
  }
  return chunks;
}

bool NestsDeeperThan(const nlohmann::json& json, int depth) {
  if (!json.is_structured()) return false;
  return depth == 0 || std::ranges::any_of(json, [&](const auto& part) { return NestsDeeperThan(part, depth - 1); });
}

// Fails unless the file is glTF 2.x, and needs no version later than 2.0.
absl::Status CheckVersion(const nlohmann::json& json) {
  const std::string version = json.contains("asset") ? json["asset"].value("version", "") : "";
  if (version.empty()) return Invalid("this is not glTF: it has no asset version");
  if (!version.starts_with("2.")) return Invalid("this is glTF version {}; export it as glTF 2.0", Quoted(version));
  if (const std::string least = json["asset"].value("minVersion", "2.0"); least != "2.0")
    return Invalid("it needs glTF version {}; export it as glTF 2.0", Quoted(least));
  return absl::OkStatus();
}

// Turns a URI into a path: %XX becomes its byte, and a backslash becomes a slash. Unlike tinygltf::URIDecode, this
// keeps a "+", and a "%" that starts no escape.
std::string DecodePercents(std::string_view uri) {
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = uri[i];
    if (uri[i] == '%' && i + 2 < uri.size()) {
      const char* digits = &uri[i + 1];
      if (uint8_t value = 0; std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2) {
        byte = value;
        i += 2;
      }
    }
    path += byte == '\\' ? '/' : static_cast<char>(byte);
  }
  return path;
}

// Returns the bytes of a data URI, or of the file that the URI names. It notes such a file in `document`.
absl::StatusOr<std::string> ReadUri(const std::string& uri, const ModelFolder& folder, Document& document) {
  if (uri.starts_with("data:")) {
    constexpr std::string_view kMark = ";base64,";
    const size_t mark = uri.find(kMark);
    std::string bytes;
    if (mark != std::string::npos && absl::Base64Unescape(uri.substr(mark + kMark.size()), &bytes)) return bytes;
    return Invalid("its data is not base64");
  }
  const std::string name = DecodePercents(uri);
  const std::optional<std::filesystem::path> path = folder.PathOf(name);
  if (!path)
    return Invalid(
        "{} is outside the model's folder and the asset folder; work in a folder that holds both files, or export a "
        ".glb",
        Quoted(uri));
  document.other_files.push_back(*path);
  absl::StatusOr<std::string> bytes = folder.Read(*path);
  if (!bytes.ok()) return Invalid("{}: {}", Quoted(name), std::string(bytes.status().message()));
  return bytes;
}

// Returns the contents of each buffer. The first may be `binary`, which is the chunk of a .glb file.
absl::StatusOr<std::vector<std::string>> ReadBuffers(const nlohmann::json& buffers, std::optional<std::string> binary,
                                                     const ModelFolder& folder, Document& document) {
  std::vector<std::string> all;
  size_t total = 0;
  for (const nlohmann::json& buffer : buffers) {
    // A later buffer without a URI is a placeholder for compressed data, even if it is not marked as one.
    if (IsMeshoptFallback(buffer) || (!all.empty() && !buffer.contains("uri"))) {
      all.emplace_back();
      continue;
    }
    absl::StatusOr<std::string> bytes = Invalid("it has no uri");
    if (buffer.contains("uri")) {
      bytes = ReadUri(buffer["uri"].get<std::string>(), folder, document);
    } else if (all.empty() && binary) {
      bytes = std::exchange(*binary, {});
    }
    if (!bytes.ok()) return Invalid("buffer {}: {}", all.size(), std::string(bytes.status().message()));
    if (const auto length = buffer.value("byteLength", size_t{0}); bytes->size() < length) {
      return Invalid("buffer {} is cut short: it has {} of its {} bytes", all.size(), bytes->size(), length);
    }
    total += bytes->size();
    if (total > kMaxModelBytes) return Invalid("its buffers are larger than the limit of {} MiB", kMaxModelBytes >> 20);
    all.push_back(*std::move(bytes));
  }
  return all;
}

// Converts every float with a whole value to an integer. glTF allows an index such as 1.0, which tinygltf would ignore.
void MakeWholeNumbersIntegers(nlohmann::json& json) {
  if (json.is_structured()) std::ranges::for_each(json, MakeWholeNumbersIntegers);
  if (!json.is_number_float()) return;
  const auto number = json.get<double>();
  if (number != std::trunc(number) || std::abs(number) >= 0x1p53) return;
  json = number < 0 ? nlohmann::json(static_cast<int64_t>(number)) : nlohmann::json(static_cast<uint64_t>(number));
}

// Refuses an index or a size that is still a float after MakeWholeNumbersIntegers. Such fields are read as integers,
// and converting a float that is too large would be undefined.
absl::Status CheckIntegerFields(const nlohmann::json& json, const std::string& key = "") {
  constexpr auto kCounts =
      std::to_array<std::string_view>({"attributes", "buffer", "bufferView", "byteLength", "byteOffset", "byteStride",
                                       "count", "index", "indices", "source"});
  if (json.is_number_float() && std::ranges::find(kCounts, key) != kCounts.end())
    return Invalid("this is not valid glTF: {} cannot be {}", Quoted(key), json.get<double>());
  if (!json.is_structured() || key == "extras") return absl::OkStatus();
  for (const auto& item : json.items())
    POSECAST_TRY(CheckIntegerFields(item.value(), key == "attributes" ? key : item.key()));
  return absl::OkStatus();
}

// Fails if tinygltf has skipped a malformed part of a node, a skin or an animation. It does that silently, which would
// give a wrong pose.
absl::Status CheckNothingWasLeftOut(const nlohmann::json& json, const Document& document) {
  const auto written = [&](const char* list, size_t index, const char* key) {
    const nlohmann::json& holder = json.at(list).at(index);
    return holder.contains(key) ? holder[key].size() : 0;
  };
  for (size_t i = 0; i < document.nodes.size(); ++i) {
    const tinygltf::Node& node = document.nodes[i];
    if (node.children.size() != written("nodes", i, "children")) return Invalid("node {} has malformed children", i);
    size_t numbers = written("nodes", i, "matrix");
    if (numbers == 0)
      numbers = written("nodes", i, "translation") + written("nodes", i, "rotation") + written("nodes", i, "scale");
    if (node.matrix.size() + node.translation.size() + node.rotation.size() + node.scale.size() != numbers) {
      return Invalid("node {} has a malformed transform", i);
    }
  }
  for (size_t i = 0; i < document.skins.size(); ++i) {
    if (document.skins[i].joints.size() != written("skins", i, "joints"))
      return Invalid("skin {} has malformed joints", i);
  }
  for (size_t i = 0; i < document.animations.size(); ++i) {
    if (document.animations[i].channels.size() == written("animations", i, "channels")) continue;
    return Invalid("animation {} has a channel without a valid sampler, node or path", i);
  }
  return absl::OkStatus();
}

// Returns the bytes of an image, or null if it is missing or is not PNG, JPEG or WebP.
std::shared_ptr<const std::string> ReadImage(const nlohmann::json& image, const nlohmann::json& views,
                                             Document& document, const ModelFolder& folder) {
  std::string bytes;
  if (image.contains("uri")) {
    bytes = ReadUri(image["uri"].get<std::string>(), folder, document).value_or("");
  } else if (const size_t index = image.value("bufferView", SIZE_MAX); index < views.size()) {
    const size_t buffer = views[index].value("buffer", SIZE_MAX);
    const size_t offset = views[index].value("byteOffset", size_t{0});
    if (buffer < document.bytes.size() && offset <= document.bytes[buffer].size())
      bytes = document.bytes[buffer].substr(offset, views[index].value("byteLength", size_t{0}));
  }
  return IsImageFile(bytes) ? std::make_shared<const std::string>(std::move(bytes)) : nullptr;
}

// Fills the document's `texture_files`. Only the images of base colours are read.
void ReadTextures(nlohmann::json& json, const ModelFolder& folder, Document& document) {
  const nlohmann::json& textures = json["textures"];
  std::map<size_t, std::shared_ptr<const std::string>> images;
  size_t total = 0;
  document.texture_files.resize(textures.size());
  for (const nlohmann::json& material : json["materials"]) {
    const size_t texture = material.value("/pbrMetallicRoughness/baseColorTexture/index"_json_pointer, SIZE_MAX);
    if (texture >= textures.size()) continue;
    const size_t webp = textures[texture].value("/extensions/EXT_texture_webp/source"_json_pointer, SIZE_MAX);
    const size_t image = textures[texture].value("source", webp);
    if (image >= json["images"].size() || total > kMaxModelBytes) continue;
    const auto [entry, is_new] = images.try_emplace(image);
    if (is_new) entry->second = ReadImage(json["images"][image], json["bufferViews"], document, folder);
    total += is_new && entry->second != nullptr ? entry->second->size() : 0;
    document.texture_files[texture] = entry->second;
  }
}

// Removes what has been read already or is never needed, so that tinygltf neither loads it nor fails on it.
void DropUnusedParts(nlohmann::json& json) {
  for (const char* key : {"buffers", "images", "textures", "samplers", "cameras", "extensions", "extras"})
    json.erase(key);
}

// Moves each primitive's `indices` into its `extras`, because tinygltf refuses indices that have no buffer view, as
// sparse ones may. RestoreIndices moves them back.
void HideIndices(nlohmann::json& json) {
  for (nlohmann::json& mesh : json["meshes"]) {
    for (nlohmann::json& primitive : mesh["primitives"]) {
      if (!primitive["extras"].is_object()) primitive["extras"] = nlohmann::json::object();
      primitive["extras"]["indices"] = primitive.value("indices", -1);
      primitive.erase("indices");
    }
  }
}

// Undoes HideIndices(), once tinygltf has parsed the document.
void RestoreIndices(Document& document) {
  for (tinygltf::Mesh& mesh : document.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives)
      primitive.indices = primitive.extras.Get("indices").GetNumberAsInt();
  }
}

}  // namespace

absl::StatusOr<Document> ReadDocument(std::string bytes, const ModelFolder& folder) {
  POSECAST_ASSIGN(Chunks chunks, SplitChunks(std::move(bytes)));
  try {
    nlohmann::json json = nlohmann::json::parse(chunks.json);
    if (NestsDeeperThan(json, kMaxDepth)) return Invalid("its JSON is nested more than {} deep", kMaxDepth);
    POSECAST_TRY(CheckVersion(json));
    Document document;
    POSECAST_TRY(CheckExtensions(json, document));
    MakeWholeNumbersIntegers(json);
    POSECAST_TRY(CheckIntegerFields(json));
    POSECAST_ASSIGN(document.bytes, ReadBuffers(json["buffers"], std::move(chunks.binary), folder, document));
    POSECAST_TRY(Decompress(json, document.bytes));

    ReadTextures(json, folder, document);
    DropUnusedParts(json);
    ResolvePointerChannels(json, document);
    HideIndices(json);
    const std::string structure = json.dump();
    std::string error;
    std::string warning;
    const bool parsed =
        tinygltf::TinyGLTF().LoadASCIIFromString(&document, &error, &warning, structure.data(), structure.size(), "");
    if (!parsed) return Invalid("this is not valid glTF: {}", error.substr(0, error.find('\n')));
    POSECAST_TRY(CheckNothingWasLeftOut(json, document));
    RestoreIndices(document);
    return document;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    return Invalid("this is not valid glTF: {}", what.substr(what.find("] ") + 2, 200));
  }
}

}  // namespace posecast::gltf
