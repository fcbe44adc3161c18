// Reads the JSON files that people write into the messages that are their schema.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "posecast/diagnostics/diagnostics.h"

namespace google::protobuf {
class EnumValueDescriptor;
class Message;
}  // namespace google::protobuf

namespace posecast {

inline constexpr int kFileVersion = 1;

// FOOT_PHASE_LEFT_DOWN is written left_down.
std::string KeywordOf(const google::protobuf::EnumValueDescriptor& value);

// Fills `message`, and returns where its fields were written; or nothing, after reporting every error. `named_at` is
// where a file that cannot be opened is reported, if another file named it. `text` gets its bytes.
std::optional<Source> ReadMessageFile(const std::filesystem::path& path, google::protobuf::Message& message,
                                      Diagnostics& diagnostics, const Source& named_at = {},
                                      std::string* text = nullptr);

// The same for a file's bytes.
std::optional<Source> ReadMessage(std::string bytes, const std::string& file, google::protobuf::Message& message,
                                  Diagnostics& diagnostics);

// Reports why a file cannot be used: where it was named if that is known, else at the file itself.
void ReportFileError(const std::filesystem::path& path, const absl::Status& status, const Source& named_at,
                     Diagnostics& diagnostics);

}  // namespace posecast
