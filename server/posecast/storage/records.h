// The container of every binary file that Posecast writes. A file is a line of text with its kind and version, followed
// by *records*: Protobuf messages, each with its length and a checksum. docs/rollback.md gives the layout.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <google/protobuf/message_lite.h>

namespace posecast {

// The kinds of file. docs/stability.md lists them with their versions.
enum class FileKind : uint8_t { kSnapshot, kLog, kCheckpoint, kJournal, kGraph, kDeparture, kPack };

// Returns the first line of a file of `kind`, with the version that this release writes.
std::string FileHeader(FileKind kind);
// These append one record to the bytes of a file. The second takes a message that is already serialized.
void AppendRecord(const google::protobuf::MessageLite& message, std::string& bytes);
void AppendRecord(std::string_view message, std::string& bytes);

// Returns the bytes of a whole file whose only record is `message`.
std::string SingleRecordFile(FileKind kind, const google::protobuf::MessageLite& message);
// Parses the first record of a file into `message`. Fails if the file is of another kind, damaged or cut short.
absl::Status ReadSingleRecord(FileKind kind, std::string_view bytes, google::protobuf::MessageLite& message);

// Reads a file's records in order, from bytes in memory.
class RecordReader {
 public:
  // Checks the file's first line. Fails if the file is of another kind, or of a later version than this release knows.
  // The bytes must outlive the reader.
  static absl::StatusOr<RecordReader> Open(FileKind kind, std::string_view bytes);

  // Parses the next record into `message`. Returns false at the end of the file, or at a last record that was not
  // wholly written. Returns DATA_LOSS for a record that is damaged.
  absl::StatusOr<bool> Next(google::protobuf::MessageLite& message);
  // Returns the byte offset just past the last record that was read.
  size_t end() const { return offset_; }
  // Returns whether the file ends in a truncated record. Call it once Next() has returned false.
  bool is_cut_short() const { return offset_ < bytes_.size(); }

 private:
  RecordReader(std::string_view bytes, size_t offset) : bytes_(bytes), offset_(offset) {}

  std::string_view bytes_;
  size_t offset_;
};

}  // namespace posecast
