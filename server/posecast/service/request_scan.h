#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/zero_copy_stream.h>

namespace posecast {

// What a request's bytes say before they are parsed. A parsed message can take a hundred times its bytes, so a request
// that is to be refused must be refused on this alone.
struct RequestOutline {
  std::optional<std::string> world;  // Its field of that name, if its type has one.
  size_t entries = 0;                // In its own lists of messages.
  size_t parts = 0;                  // Messages and strings at any depth, and as much memory in numbers.
};

// Reads through the bytes without keeping them. It fails if they are not a message of that type, and names any text
// field that is not UTF-8.
absl::StatusOr<RequestOutline> ScanRequest(google::protobuf::io::ZeroCopyInputStream& bytes, size_t size,
                                           const google::protobuf::Descriptor& type);

}  // namespace posecast
