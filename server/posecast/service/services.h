#pragma once

#include <atomic>
#include <memory>

#include "posecast/service/call.h"

namespace posecast {

// The server's three gRPC services. What they are given must outlive them.

std::unique_ptr<grpc::Service> MakeControlService(const CallContext& server);
std::unique_ptr<grpc::Service> MakeStreamService(const CallContext& server);
// gRPC's standard one.
std::unique_ptr<grpc::Service> MakeHealthService(const CallContext& server, const std::atomic<bool>& is_ready);

}  // namespace posecast
