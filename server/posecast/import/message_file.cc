#include "posecast/import/message_file.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <google/protobuf/message.h>

#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/json/message_reader.h"

namespace posecast {
namespace {

namespace pb = google::protobuf;

// Removes the fields "version" and "$schema", which every kind of file may have. Returns false if the version is
// unknown.
bool TakeHeader(Json& json, Diagnostics& diagnostics) {
  const auto version = std::ranges::find(json.parts, "version", &Json::key);
  if (version != json.parts.end() && version->ToNumber() != kFileVersion) {
    diagnostics.Error(version->source, fmt::format("this file is of version {}, but this Posecast reads version {}",
                                                   version->Describe(), kFileVersion));
    return false;
  }
  std::erase_if(json.parts, [](const Json& member) { return member.key == "version" || member.key == "$schema"; });
  return true;
}

}  // namespace

std::optional<Source> ReadMessage(std::string bytes, const std::string& file, pb::Message& message,
                                  Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  std::optional<Json> json = ParseJson(DecodeText(std::move(bytes)), file, diagnostics);
  if (!json || !TakeHeader(*json, diagnostics)) return std::nullopt;
  ReadFileJson(*json, Utf8Path(file).filename().string(), message, diagnostics);
  if (diagnostics.error_count() > errors_before) return std::nullopt;
  return json->source;
}

std::optional<Source> ReadMessageFile(const std::filesystem::path& path, pb::Message& message, Diagnostics& diagnostics,
                                      const Source& named_at, std::string* text) {
  absl::StatusOr<std::string> bytes = ReadFile(path, kMaxJsonBytes);
  if (IsModelFile(path) || HasSuffix(path, kPackSuffix)) {
    bytes = absl::InvalidArgumentError(fmt::format("this is a {}, where a {} file is needed",
                                                   IsModelFile(path) ? "model" : "pack",
                                                   absl::AsciiStrToLower(message.GetDescriptor()->name())));
  }
  if (bytes.ok() && text != nullptr) *text = *bytes;
  if (bytes.ok()) return ReadMessage(*std::move(bytes), path.string(), message, diagnostics);
  ReportFileError(path, bytes.status(), named_at, diagnostics);
  return std::nullopt;
}

void ReportFileError(const std::filesystem::path& path, const absl::Status& status, const Source& named_at,
                     Diagnostics& diagnostics) {
  const std::string message(status.message());
  if (named_at.file().empty()) return diagnostics.Error(Source(path.string()), message);
  diagnostics.Error(named_at, fmt::format("{}: {}", path.string(), message));
}

}  // namespace posecast
