#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "posecast/folder/graph_folder.h"
#include "posecast/service/worlds.h"

namespace posecast {

// `folder` may be null.
std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds, std::shared_ptr<GraphFolder> folder);
// Frames are handed to the network on `sender`, since that takes too long for a world's thread.
std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, TaskThread& sender);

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
