#include "posecast/service/admission/request_scan.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"

namespace posecast {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using WireFormat = google::protobuf::internal::WireFormatLite;

bool IsUtf8(std::string_view text) {
  for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = Utf8Length(text);
    if (length == 0) return false;
  }
  return true;
}

// Walks Protobuf's wire format, guided by a message's descriptor, and counts what parsing would allocate.
class RequestScanner {
 public:
  explicit RequestScanner(google::protobuf::io::ZeroCopyInputStream& bytes) : in_(&bytes) {}

  // Scans a message of `size` bytes, and returns false if it is malformed. Only the request itself is top level.
  bool ScanMessage(const Descriptor& type, int size, bool is_top_level) {
    const auto [limit, depth_left] = in_.IncrementRecursionDepthAndPushLimit(size);
    if (depth_left < 0) return false;
    while (const uint32_t tag = in_.ReadTag()) {
      if (!ScanField(type.FindFieldByNumber(WireFormat::GetTagFieldNumber(tag)), tag, is_top_level)) return false;
    }
    return in_.BytesUntilLimit() == 0 && in_.DecrementRecursionDepthAndPopLimit(limit);
  }

  // Returns the summary of what has been scanned.
  RequestOutline outline() const {
    // Once parsed, a number takes up to 8 bytes, and a message or a string takes about 100.
    constexpr size_t kNumbersPerPart = 12;
    return {world_, entries_, parts_ + numbers_ / kNumbersPerPart};
  }
  // Returns the string field that was not UTF-8, if that is why the scan failed.
  const FieldDescriptor* invalid_text_field() const { return invalid_text_field_; }

 private:
  // Scans the value that follows `tag`. `field` is null if the type has no such field.
  bool ScanField(const FieldDescriptor* field, uint32_t tag, bool is_top_level) {
    if (WireFormat::GetTagWireType(tag) != WireFormat::WIRETYPE_LENGTH_DELIMITED) {
      numbers_ += 2;
      return WireFormat::GetTagWireType(tag) != WireFormat::WIRETYPE_START_GROUP && WireFormat::SkipField(&in_, tag);
    }
    int size = 0;
    if (!in_.ReadVarintSizeAsInt(&size) || size > in_.BytesUntilLimit()) return false;
    ++parts_;
    if (field == nullptr) return in_.Skip(size);
    if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
      if (is_top_level && field->is_repeated()) ++entries_;
      return ScanMessage(*field->message_type(), size, false);
    }
    if (field->type() != FieldDescriptor::TYPE_STRING) {
      const auto type = static_cast<WireFormat::FieldType>(field->type());
      // Each byte of a packed list of varints may be a whole number.
      if (WireFormat::WireTypeForFieldType(type) == WireFormat::WIRETYPE_VARINT) numbers_ += size;
      return in_.Skip(size);
    }
    if (!in_.ReadString(&text_, size)) return false;
    if (is_top_level && field->name() == "world") world_ = text_;
    if (!IsUtf8(text_)) invalid_text_field_ = field;
    return invalid_text_field_ == nullptr;
  }

  google::protobuf::io::CodedInputStream in_;
  std::string text_;  // Scratch space for the string that is being checked.
  std::optional<std::string> world_;
  size_t entries_ = 0;
  size_t parts_ = 0;    // The length-delimited fields seen, at any depth.
  size_t numbers_ = 0;  // An estimate of the numbers seen.
  const FieldDescriptor* invalid_text_field_ = nullptr;
};

}  // namespace

absl::StatusOr<RequestOutline> ScanRequest(google::protobuf::io::ZeroCopyInputStream& bytes, size_t size,
                                           const Descriptor& type) {
  RequestScanner scanner(bytes);
  if (scanner.ScanMessage(type, static_cast<int>(size), true)) {
    RequestOutline outline = scanner.outline();
    if (!outline.world && type.FindFieldByName("world") != nullptr) outline.world.emplace();
    return outline;
  }
  const FieldDescriptor* field = scanner.invalid_text_field();
  if (field == nullptr) return absl::InvalidArgumentError(fmt::format("this is not a {}", std::string(type.name())));
  return absl::InvalidArgumentError(fmt::format("the field '{}' of a {} is not valid UTF-8", std::string(field->name()),
                                                std::string(field->containing_type()->name())));
}

std::optional<std::string_view> FindStringField(std::string_view request, int number) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(request.data()),
                                            static_cast<int>(request.size()));
  const uint32_t wanted = WireFormat::MakeTag(number, WireFormat::WIRETYPE_LENGTH_DELIMITED);
  std::string_view value;
  // As when a message is parsed, the last of several values counts.
  while (const uint32_t tag = in.ReadTag()) {
    int size = 0;
    const bool is_skipped =
        tag == wanted ? in.ReadVarintSizeAsInt(&size) && in.Skip(size) : WireFormat::SkipField(&in, tag);
    if (!is_skipped) return std::nullopt;
    if (tag == wanted) value = request.substr(in.CurrentPosition() - size, size);
  }
  return in.ConsumedEntireMessage() ? std::optional(value) : std::nullopt;
}

}  // namespace posecast
