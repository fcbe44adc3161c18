#pragma once

#include <string>

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

namespace posecast {

inline grpc::Status ToGrpc(const absl::Status& status) {
  // A status travels in a header, and clients refuse one of more than 8 KiB, in which a byte may take three.
  constexpr size_t kMostBytes = 2000;
  std::string message(status.message());
  if (message.size() > kMostBytes) {
    size_t end = kMostBytes;
    while (end > 0 && (message[end] & 0xc0) == 0x80) --end;
    message = message.substr(0, end) + "...";
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace posecast
