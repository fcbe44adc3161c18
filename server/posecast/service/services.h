#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "posecast/service/worlds.h"

namespace posecast {

std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds);
// Frames are handed to the network on `sender`, since that takes too long for a world's thread.
std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, TaskThread& sender);

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace posecast
