// Reads the JSON files that people write into the messages that are their schema.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "posecast/diagnostics/diagnostics.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace posecast {

// The format of rig, graph and script files, which a file may state as its "version".
inline constexpr int kFileVersion = 1;

// Fills `message` from a file, and returns where its fields were written. After any error it returns nothing. If
// another file named this one, `named_at` is where a failure to open it is reported. `text`, if given, gets the file's
// bytes.
std::optional<Source> ReadMessageFile(const std::filesystem::path& path, google::protobuf::Message& message,
                                      Diagnostics& diagnostics, const Source& named_at = {},
                                      std::string* text = nullptr);

// Does what ReadMessageFile() does, for bytes that have been read already. Errors are reported as being in `file`.
std::optional<Source> ReadMessage(std::string bytes, const std::string& file, google::protobuf::Message& message,
                                  Diagnostics& diagnostics);

// Reports why a file cannot be used. The error is at `named_at` if that is known, and otherwise at the file itself.
void ReportFileError(const std::filesystem::path& path, const absl::Status& status, const Source& named_at,
                     Diagnostics& diagnostics);

}  // namespace posecast
