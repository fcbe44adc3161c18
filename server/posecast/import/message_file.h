// Parses users' JSON files, such as rigs and graphs, into the protobuf messages that define their schemas.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "posecast/diagnostics/diagnostics.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace posecast {

// The format version of rig, graph and script files. A file may state it in its "version" field.
inline constexpr int kFileVersion = 1;

// Parses the JSON file at `path` into `message`. Returns the source locations of its fields, or nothing after an error.
// `named_at` is the place in another file that names `path`, if there is one; a failure to open `path` is reported
// there. If `text` is not null, it receives the file's bytes.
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
