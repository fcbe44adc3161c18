#include "support/models/fbx_writer.h"

#include <zlib.h>

#include <bit>
#include <cmath>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "posecast/import/formats/fbx/container.h"

namespace posecast::test {
namespace {

// Converts seconds to FBX's unit of time.
double TicksIn(double seconds) { return std::round(seconds * 46'186'158'000); }

// Converts "Name=value; Name=value" to a Properties70 block in FBX's text form.
std::string PropertyBlock(const std::string& properties) {
  std::string text = "Properties70: {\n";
  for (const absl::string_view each : absl::StrSplit(properties, "; ", absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(each, '=');
    text += fmt::format("  P: \"{}\", \"\", \"\", \"A\",{}\n", parts.first, parts.second);
  }
  return text + "}\n";
}

std::string BytesOf(const auto& number) { return {reinterpret_cast<const char*>(&number), sizeof(number)}; }

// Returns the bytes with their 32-bit length in front.
std::string LengthPrefixed(const std::string& bytes) { return BytesOf(static_cast<uint32_t>(bytes.size())) + bytes; }

// Encodes the record's array as a deflated binary FBX array. The record's name decides the element type.
std::string BinaryArray(const fbx::Record& record) {
  const bool is_whole = record.name == "KeyTime" || record.name.starts_with("KeyAttr");
  std::string raw;
  const std::vector<int64_t> integers = record.Integers().value();
  for (size_t i = 0; i < integers.size(); ++i) {
    if (record.name == "KeyTime") raw += BytesOf(integers[i]);
    if (record.name.starts_with("KeyAttr")) raw += BytesOf(static_cast<int32_t>(integers[i]));
    if (!is_whole) raw += BytesOf(record.Numbers().value()[i]);
  }
  std::string deflated(compressBound(raw.size()), '\0');
  uLongf size = deflated.size();
  compress(reinterpret_cast<Bytef*>(deflated.data()), &size, reinterpret_cast<const Bytef*>(raw.data()), raw.size());
  const std::string type = record.name == "KeyTime"            ? "l"
                           : record.name == "KeyAttrDataFloat" ? "f"
                           : is_whole                          ? "i"
                                                               : "d";
  return type + BytesOf(static_cast<uint32_t>(integers.size())) + BytesOf(1) + LengthPrefixed(deflated.substr(0, size));
}

// Encodes one value of `record` in binary FBX, with its type code in front.
std::string BinaryValue(const fbx::Record& record, const fbx::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return 'L' + BytesOf(*integer);
  if (const auto* number = std::get_if<double>(&value)) return 'D' + BytesOf(*number);
  const auto* view = std::get_if<std::string_view>(&value);
  if (view == nullptr) return BinaryArray(record);
  const std::string text(*view);
  const size_t colons = text.find("::");
  return 'S' + LengthPrefixed(colons == std::string::npos
                                  ? text
                                  : text.substr(colons + 2) + std::string("\0\1", 2) + text.substr(0, colons));
}

// Appends a record's children in binary, with offsets and counts that are `width` bytes wide.
void AppendChildren(const fbx::Record& parent, size_t width, std::string& file) {
  const auto size = [&](uint64_t number) { return BytesOf(number).substr(0, width); };
  for (const fbx::Record& record : parent.children) {
    std::string values;
    for (const fbx::Value& value : record.values) values += BinaryValue(record, value);
    const size_t start = file.size();
    file += size(0) + size(record.values.size()) + size(values.size()) + static_cast<char>(record.name.size());
    file.append(record.name).append(values);
    if (!record.children.empty()) AppendChildren(record, width, file);
    file.replace(start, width, size(file.size()));
  }
  file.append(3 * width + 1, '\0');
}

}  // namespace

std::string FbxArray(const std::string& name, const std::vector<double>& numbers) {
  return fmt::format("{}: *{} {{\n a: {:.17g}\n}}\n", name, numbers.size(), fmt::join(numbers, ","));
}

int FbxWriter::Add(const std::string& kind, const std::string& name, const std::string& type, int parent,
                   const std::string& properties, const std::string& body) {
  objects_ += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\n{4}{5}}}\n", kind, ++last_id_, name, type,
                          PropertyBlock(properties), body);
  Connect(last_id_, parent);
  return last_id_;
}

void FbxWriter::Connect(int child, int parent, const std::string& property) {
  connections_ += property.empty() ? fmt::format("C: \"OO\",{},{}\n", child, parent)
                                   : fmt::format("C: \"OP\",{},{}, \"{}\"\n", child, parent, property);
}

void FbxWriter::Take(const std::string& name, double start, double stop) {
  take_ = Add("AnimationStack", name, "", 0,
              fmt::format("LocalStart={:.0f}; LocalStop={:.0f}", TicksIn(start), TicksIn(stop)));
  Layer("");
}

int FbxWriter::Layer(const std::string& properties) {
  return layer_ = Add("AnimationLayer", "", "", take_, properties);
}

void FbxWriter::Animate(int object, const std::string& property, const std::string& channel,
                        const std::vector<Key>& keys, const std::string& body) {
  std::vector<double> times;
  std::vector<double> values;
  std::vector<double> flags;
  std::vector<double> data;
  for (const Key& key : keys) {
    times.push_back(TicksIn(key.time));
    values.push_back(key.value);
    flags.push_back(key.flags | (key.out_weight != 0 ? 0x3000000 : 0));
    for (const int32_t bits : {std::bit_cast<int32_t>(key.out_slope), std::bit_cast<int32_t>(key.next_slope),
                               key.next_weight << 16 | key.out_weight, 0})
      data.push_back(bits);
  }
  const int holder = Add("AnimationCurveNode", "", "", layer_);
  Connect(holder, object, property);
  const std::string arrays = FbxArray("KeyTime", times) + FbxArray("KeyValueFloat", values) +
                             FbxArray("KeyAttrFlags", flags) + FbxArray("KeyAttrDataFloat", data) +
                             FbxArray("KeyAttrRefCount", std::vector<double>(keys.size(), 1));
  Connect(Add("AnimationCurve", "", "", 0, "", arrays + body), holder, "d|" + channel);
}

std::string FbxWriter::Text(int version) const {
  return fmt::format(
      "; FBX project file\nFBXHeaderExtension: {{\n FBXVersion: {}\n}}\nGlobalSettings: {{\n{}}}\nObjects: "
      "{{\n{}}}\nConnections: {{\n{}}}\n",
      version, PropertyBlock(settings), objects_, connections_);
}

std::string FbxWriter::Binary(int version) const {
  const std::string text = Text();
  std::string file = std::string("Kaydara FBX Binary  \0\x1a\0", 23) + BytesOf(version);
  AppendChildren(fbx::ParseText(text).value().root, version >= 7500 ? 8 : 4, file);
  return file;
}

}  // namespace posecast::test
