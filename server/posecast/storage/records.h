#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <google/protobuf/message_lite.h>

namespace posecast {

// The files that Posecast writes: a line that says what one is, and then messages, each with its length and checksum.
enum class FileKind : uint8_t { kSnapshot, kLog, kCheckpoint, kJournal, kGraph, kDeparture, kPack };

std::string HeaderOf(FileKind kind);
void AppendRecord(const google::protobuf::MessageLite& message, std::string& bytes);
void AppendRecord(std::string_view message, std::string& bytes);

// A file of one record.
std::string FileOf(FileKind kind, const google::protobuf::MessageLite& message);
absl::Status ReadOnlyRecord(FileKind kind, std::string_view bytes, google::protobuf::MessageLite& message);

class RecordReader {
 public:
  // The bytes must outlive it.
  static absl::StatusOr<RecordReader> Open(FileKind kind, std::string_view bytes);

  // False at the end, or where the bytes are cut short.
  absl::StatusOr<bool> Next(google::protobuf::MessageLite& message);
  // Of the bytes that it has read.
  size_t end() const { return at_; }
  // Once Next has been false.
  bool is_cut_short() const { return at_ < bytes_.size(); }

 private:
  RecordReader(std::string_view bytes, size_t at) : bytes_(bytes), at_(at) {}

  std::string_view bytes_;
  size_t at_;
};

}  // namespace posecast
