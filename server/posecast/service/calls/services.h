// Makes the gRPC services that a server offers. Whatever a service is given must outlive it.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <grpcpp/generic/async_generic_service.h>

#include "posecast/service/calls/call.h"

namespace posecast {

// Makes Posecast's two services: the one with which game servers control worlds, and the one with which clients watch
// them.
std::vector<std::unique_ptr<grpc::Service>> MakeApiServices(const CallContext& server);
// Makes gRPC's standard health service, which reports SERVING while `is_ready` is true.
std::unique_ptr<grpc::Service> MakeHealthService(const CallContext& server, const std::atomic<bool>& is_ready);
// Makes the service that refuses every other method, subject to the same rate limits as other refusals. gRPC's own
// refusal of unknown methods has no limit.
std::unique_ptr<grpc::CallbackGenericService> MakeUnknownMethodService(const CallContext& server);

}  // namespace posecast
