// Looks through a request's bytes without parsing them. A parsed message can take a hundred times the memory of its
// bytes, so a request that is to be refused must be refused before that.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/zero_copy_stream.h>

namespace posecast {

// A summary of a request, with enough to authorize it and check its size before it is parsed.
struct RequestOutline {
  std::optional<std::string> world;  // The value of the request's `world` field, if its type has one.
  size_t entries = 0;                // The number of messages in the request's top-level repeated fields.
  // An estimate of the parsed size: the messages and strings at any depth, and one more for each twelve or so numbers.
  size_t parts = 0;
};

// Scans a serialized request of `size` bytes, and returns its outline. Fails if the bytes are not a message of `type`,
// or if a string is not UTF-8, in which case the error names the field.
absl::StatusOr<RequestOutline> ScanRequest(google::protobuf::io::ZeroCopyInputStream& bytes, size_t size,
                                           const google::protobuf::Descriptor& type);

// Returns the value of the top-level string field `number` of a serialized request, or an empty string if it has none.
// It looks inside no other field. Returns nothing if the bytes are not a message.
std::optional<std::string_view> FindStringField(std::string_view request, int number);

}  // namespace posecast
