#pragma once

#include <atomic>
#include <memory>

#include <grpcpp/generic/async_generic_service.h>

#include "posecast/service/call.h"

namespace posecast {

// The server's three gRPC services. What they are given must outlive them.

std::unique_ptr<grpc::Service> MakeControlService(const CallContext& server);
std::unique_ptr<grpc::Service> MakeStreamService(const CallContext& server);
// gRPC's standard one.
std::unique_ptr<grpc::Service> MakeHealthService(const CallContext& server, const std::atomic<bool>& is_ready);
// Refuses every other method, within the limits that all refusals have. gRPC's own refusal has no limit.
std::unique_ptr<grpc::CallbackGenericService> MakeUnknownMethodService(const CallContext& server);

}  // namespace posecast
