// Converts our statuses to gRPC's.
#pragma once

#include <string>

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace posecast {

// Returns the same status as a grpc::Status. A long message is cut short, between two UTF-8 characters.
inline grpc::Status ToGrpc(const absl::Status& status) {
  // A status travels in a header, where percent-encoding can triple its size, and clients refuse headers over 8 KiB.
  constexpr size_t kMaxBytes = 2000;
  std::string message(status.message());
  if (message.size() > kMaxBytes) {
    size_t end = kMaxBytes;
    while (end > 0 && (message[end] & 0xc0) == 0x80) --end;
    message = message.substr(0, end) + "...";
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace posecast
