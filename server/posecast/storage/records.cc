#include "posecast/storage/records.h"

#include <array>
#include <cstring>

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <google/protobuf/message_lite.h>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// The name and version in the first line of one kind of file.
struct Format {
  std::string_view name;
  int version;  // The version that this release writes. It reads every earlier one too.
};

// These are in the order of FileKind. docs/stability.md says what each version changed.
constexpr std::array<Format, 7> kFormats = {
    {{"snapshot", 2}, {"log", 2}, {"checkpoint", 2}, {"journal", 2}, {"graph", 1}, {"departure", 1}, {"pack", 2}}};
static_assert(kFormats.size() == static_cast<size_t>(FileKind::kPack) + 1);

// The bytes before each message. The length has a check of its own, so that a damaged length is not mistaken for a file
// that was cut short.
struct RecordHeader {
  uint32_t length;
  uint32_t inverted_length;  // The bitwise complement of `length`.
  uint64_t checksum;         // A hash of the message's bytes.
};

std::string_view NameOf(FileKind kind) { return kFormats[static_cast<size_t>(kind)].name; }
int VersionOf(FileKind kind) { return kFormats[static_cast<size_t>(kind)].version; }

}  // namespace

std::string FileHeader(FileKind kind) { return fmt::format("posecast {} {}\n", NameOf(kind), VersionOf(kind)); }

void AppendRecord(const google::protobuf::MessageLite& message, std::string& bytes) {
  AppendRecord(message.SerializeAsString(), bytes);
}

void AppendRecord(std::string_view message, std::string& bytes) {
  const auto length = static_cast<uint32_t>(message.size());
  const RecordHeader start{length, ~length, Hash(message)};
  bytes.append(reinterpret_cast<const char*>(&start), sizeof(start)).append(message);
}

std::string SingleRecordFile(FileKind kind, const google::protobuf::MessageLite& message) {
  std::string bytes = FileHeader(kind);
  AppendRecord(message, bytes);
  return bytes;
}

absl::Status ReadSingleRecord(FileKind kind, std::string_view bytes, google::protobuf::MessageLite& message) {
  POSECAST_ASSIGN(RecordReader reader, RecordReader::Open(kind, bytes));
  POSECAST_ASSIGN(const bool is_whole, reader.Next(message));
  return is_whole ? absl::OkStatus() : absl::DataLossError(fmt::format("the {} is cut short", NameOf(kind)));
}

absl::StatusOr<RecordReader> RecordReader::Open(FileKind kind, std::string_view bytes) {
  const std::string start = fmt::format("posecast {} ", NameOf(kind));
  const size_t end = bytes.substr(0, 32).find('\n');
  int version = 0;
  if (!bytes.starts_with(start) || end == std::string_view::npos ||
      !absl::SimpleAtoi(std::string(bytes.substr(start.size(), end - start.size())), &version) || version < 1)
    return absl::DataLossError(fmt::format("this is not a Posecast {}", NameOf(kind)));
  if (version > VersionOf(kind))
    return absl::FailedPreconditionError(fmt::format("this {} is of format {}, and this release reads up to {}",
                                                     NameOf(kind), version, VersionOf(kind)));
  return RecordReader(bytes, end + 1);
}

absl::StatusOr<bool> RecordReader::Next(google::protobuf::MessageLite& message) {
  const auto damaged = [&] {
    return absl::DataLossError(fmt::format("the file is damaged: the record at byte {} fails its checksum", offset_));
  };
  const std::string_view left = bytes_.substr(offset_);
  RecordHeader start{};
  // A crash can leave a file that ends in zeros where its last bytes never reached the disk. That counts as cut short.
  const auto is_blank_from = [&](size_t first) {
    return left.find_first_not_of('\0', first) == std::string_view::npos;
  };
  if (left.size() < sizeof(start) || is_blank_from(sizeof(start) / 2)) return false;
  std::memcpy(&start, bytes_.data() + offset_, sizeof(start));
  if (start.length != ~start.inverted_length || start.length > INT32_MAX) return damaged();
  if (left.size() - sizeof(start) < start.length) return false;
  const std::string_view body = left.substr(sizeof(start), start.length);
  if (Hash(body) != start.checksum)
    return is_blank_from(sizeof(start) + body.size() - 1) ? absl::StatusOr<bool>(false) : damaged();
  if (!message.ParseFromArray(body.data(), static_cast<int>(body.size()))) return damaged();
  offset_ += sizeof(start) + start.length;
  return true;
}

}  // namespace posecast
