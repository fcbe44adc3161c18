#include "harness/gltf_writer.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

namespace posecast::test {
namespace {

// Returns the four bytes of a 32-bit number.
std::string Word(size_t number) {
  const auto word = static_cast<uint32_t>(number);
  return {reinterpret_cast<const char*>(&word), sizeof(word)};
}

// Pads `bytes` with `filler` to a multiple of four bytes, as glTF requires.
void PadToWords(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

}  // namespace

int GltfWriter::ViewOf(std::string_view bytes) {
  views_.push_back(fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}}})", buffer_.size(), bytes.size()));
  buffer_ += bytes;
  PadToWords(buffer_, '\0');
  return static_cast<int>(views_.size()) - 1;
}

int GltfWriter::Accessor(const std::string& json) {
  accessors_.push_back(json);
  return static_cast<int>(accessors_.size()) - 1;
}

int GltfWriter::Floats(const std::vector<float>& numbers, int width) {
  const std::string type = width == 1 ? "SCALAR" : (width == 16 ? "MAT4" : fmt::format("VEC{}", width));
  return Accessor(fmt::format(R"({{"bufferView": {}, "componentType": 5126, "type": "{}", "count": {}}})",
                              View(numbers), type, numbers.size() / width));
}

void GltfWriter::Animation(const std::string& name, const std::vector<Channel>& channels) {
  std::vector<std::string> targets;
  std::vector<std::string> samplers;
  for (const Channel& channel : channels) {
    targets.push_back(fmt::format(R"({{"sampler": {}, "target": {{"node": {}, "path": "{}"}}}})", samplers.size(),
                                  channel.node, channel.path));
    const int output =
        channel.output >= 0 ? channel.output : Floats(channel.values, channel.path == "rotation" ? 4 : 3);
    samplers.push_back(fmt::format(R"({{"input": {}, "output": {}, "interpolation": "{}"}})", Floats(channel.times, 1),
                                   output, channel.interpolation));
  }
  animations_.push_back(fmt::format(R"({{"name": "{}", "channels": [{}], "samplers": [{}]}})", name,
                                    fmt::join(targets, ", "), fmt::join(samplers, ", ")));
}

std::string GltfWriter::Json(const std::string& members, const std::string& uri_member) const {
  return fmt::format(R"({{"asset": {{"version": "2.0"}}, "buffers": [{{{}"byteLength": {}}}], "bufferViews": [{}],)"
                     R"( "accessors": [{}], "animations": [{}], {}}})",
                     uri_member, buffer_.size(), fmt::join(views_, ", "), fmt::join(accessors_, ", "),
                     fmt::join(animations_, ", "), members);
}

std::string GltfWriter::Gltf(const std::string& members) const {
  return Json(members,
              fmt::format(R"("uri": "data:application/octet-stream;base64,{}", )", absl::Base64Escape(buffer_)));
}

std::string GltfWriter::Glb(const std::string& members) const {
  std::string json = Json(members, "");
  PadToWords(json, ' ');
  const std::string chunks =
      Word(json.size()) + "JSON" + json + Word(buffer_.size()) + std::string("BIN\0", 4) + buffer_;
  return "glTF" + Word(2) + Word(12 + chunks.size()) + chunks;
}

}  // namespace posecast::test
